import { ButtonStyle } from "discord.js";
import { headline } from "../dashboard/lines.ts";
import { provenAttempt } from "../delivery/kept-patch.ts";
import { button, rows } from "../discord/components.ts";
import { literal } from "../discord/escape.ts";
import { oneLine } from "../platform/text.ts";
import type { Studio } from "../studio/studio.ts";
import { every, latest, type Ticket } from "../tickets/facts.ts";
import { labelOf } from "../tickets/names.ts";
import { progressOf } from "../tickets/progress.ts";
import { severityOf } from "../tickets/severity.ts";
import { isOpen, statusOf } from "../tickets/status.ts";
import type { PrivateChannel } from "./private-channel.ts";

/** Rule 11: the push waits for a button, with the diff attached. */
export async function showPushApproval(studio: Studio, channel: PrivateChannel, ticket: Ticket): Promise<void> {
  const status = statusOf(ticket);
  const showing = await channel.keysLike(`push:${ticket.id}:`);
  for (const held of every(ticket.facts, "push-held")) {
    const key = `push:${ticket.id}:${held.id}`;
    if (status.name === "needs-push-approval" && status.held === held) {
      const reasons = held.reasons.slice(0, 5).map((reason) => `- ${literal(oneLine(reason, 200))}`);
      await channel.show(key, {
        content: [
          `🔴 **Read this diff before I push.** ${headline(ticket)}`,
          "It is proven, but CI would run it with secrets or write access:",
          ...reasons,
        ].join("\n"),
        files: [{ name: `${labelOf(ticket)}.diff`, text: (await provenAttempt(studio, held.job)).patch }],
        components: rows([button("Push it", ["approve-push", ticket.id, held.id], ButtonStyle.Danger)]),
      });
    } else if (showing.includes(key)) {
      const approval = every(ticket.facts, "push-approved").find(({ job }) => job === held.job);
      const outcome = approval
        ? `🟢 Push approved by ${literal(approval.by.handle)}.`
        : "⚪ This push is not waiting now.";
      await channel.show(key, { content: `${outcome} ${headline(ticket)}` });
    }
  }
}

/** Editing the dashboard notifies nobody, so the two things that cannot wait get one loud message each. */
export async function soundAlarm(studio: Studio, ticket: Ticket): Promise<void> {
  if (!isOpen(ticket)) return;
  const incident = latest(ticket.facts, "incident");
  const cause = incident ? `Incident: ${incident.players} players reported this in a burst` : "P0";
  if (!incident && severityOf(ticket, progressOf(ticket).decisions) !== "P0") return;
  // A stranger's words decide the severity, so each player can sound at most one P0 alarm an hour.
  const raised = every(ticket.facts, "reported", "added").find(({ severity }) => severity === "P0");
  const source = raised
    ? `${"playerId" in raised ? raised.playerId : ticket.reporterId}:${Math.floor(raised.at.getTime() / 3_600_000)}`
    : ticket.id;
  const key = incident ? `incident:${ticket.id}` : `p0:${source}`;
  await studio.community.tell(key, `🔴 **${cause}.** ${headline(ticket)} It needs a person.`, { loud: true });
}
