import { literal } from "../discord/escape.ts";
import { handleOf } from "../intake/posts.ts";
import { oneLine } from "../platform/text.ts";
import { UserError } from "../platform/user-error.ts";
import { storedMeter } from "../spend/meter.ts";
import { watchingModel } from "../studio/pause.ts";
import type { Studio } from "../studio/studio.ts";
import { latest, reportOf, type Ticket } from "../tickets/facts.ts";
import { labelOf, onDiscord } from "../tickets/names.ts";
import { playersOf } from "../tickets/plan.ts";
import { isSensitive } from "../tickets/severity.ts";
import { statusOf } from "../tickets/status.ts";
import { findingIn } from "./clearance.ts";
import { criticise } from "./critic.ts";

/** A draft for the team to post. Each line passes the outbox's checks, and code writes the credits (rule 24). */
export async function patchNotes(studio: Studio, wanted: string | null): Promise<{ notes: string; leftOut: string[] }> {
  const shippedIn = (ticket: Ticket) =>
    statusOf(ticket).name === "shipped" ? latest(ticket.facts, "shipped") : undefined;
  const shipped = studio.ledger
    .all()
    .filter(shippedIn)
    .sort((a, b) => (shippedIn(a)?.id ?? 0) - (shippedIn(b)?.id ?? 0));
  const newest = shipped.at(-1);
  const bare = (name: string | null | undefined): string | undefined => name?.toLowerCase().replace(/^v(?=\d)/, "");
  const meant = wanted ? shipped.find((ticket) => bare(shippedIn(ticket)?.version) === bare(wanted)) : newest;
  const version = (meant && shippedIn(meant)?.version) ?? wanted;
  const thisWeek = (ticket: Ticket): boolean => (shippedIn(ticket)?.at.getTime() ?? 0) > Date.now() - 7 * 86_400_000;
  const included = shipped.filter(
    (ticket) => bare(shippedIn(ticket)?.version) === bare(version) && (version || thisWeek(ticket)),
  );
  if (included.length === 0)
    throw new UserError(
      `Nothing has shipped${version ? ` in ${literal(version)}` : " yet"}. If it has, tell me with \`/bugbot shipped\`.`,
    );

  // A tag's name is somebody's text too.
  const named = version && !findingIn(studio, literal(version));
  const lines = [`**What's new${named ? ` in ${literal(version)}` : ""}**`];
  const leftOut: string[] = [];
  for (const ticket of included) {
    const draft = `${ticket.kind === "bug" ? "Fixed" : "New"}: ${literal(reportOf(ticket).summary.replace(/\.$/, ""))}.`;
    const finding = await objection(studio, ticket, draft);
    if (finding) leftOut.push(`${labelOf(ticket)}: ${literal(oneLine(finding, 150))}`);
    else lines.push(`- ${draft}${await credits(studio, ticket)}`);
  }
  return { notes: lines.join("\n"), leftOut };
}

async function objection(studio: Studio, ticket: Ticket, draft: string): Promise<string | null> {
  if (isSensitive(ticket)) return "It touches payments, auth, permissions or user data.";
  const meter = storedMeter(studio.db, studio.settings.limits, {});
  const check = { draft, asked: "(A line of the patch notes.)", evidence: "This change has been released." };
  return findingIn(studio, draft) ?? watchingModel(studio, () => criticise(studio.model, meter, check));
}

async function credits({ db }: Studio, ticket: Ticket): Promise<string> {
  const handles: string[] = [];
  for (const id of [...playersOf(ticket)].filter(onDiscord)) handles.push(literal((await handleOf(db, id)) ?? ""));
  const named = handles.filter(Boolean);
  return named.length > 0 ? ` Thanks, ${named.join(", ")}!` : "";
}
