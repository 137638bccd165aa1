import { ne } from "drizzle-orm";
import { matchNotes } from "../decisions/look-again.ts";
import { followPulls } from "../delivery/follow-up.ts";
import { followReleases } from "../delivery/releases.ts";
import { readTeamChannels } from "../discord/team-notes.ts";
import { syncIssues } from "../intake/issues.ts";
import { takeInWaiting } from "../intake/waiting.ts";
import { dispatch, type Snags } from "../runs/dispatch.ts";
import type { Ending, Run, Script } from "../runs/runs.ts";
import { reportRun } from "../runs/summary.ts";
import { storedMeter } from "../spend/meter.ts";
import { replies } from "../store/schema.ts";
import { pausedBy } from "../studio/pause.ts";
import type { Ticket } from "../tickets/facts.ts";
import { statusOf } from "../tickets/status.ts";
import type { Bot } from "./bot.ts";

const noFaultWatchMs = 14 * 86_400_000;

/** Makes the store agree with Discord and GitHub, without a word to any player. One side's trouble does not stop the rest. */
export function reconcile({ studio, server, forums, outbox }: Bot): Promise<void> {
  const trying = (what: string, work: () => Promise<void>): Promise<void> =>
    work().catch((error: unknown) => studio.log.warn({ err: error }, `could not read ${what}`));
  return outbox.silently(async () => {
    const active = await forums.reconcile();
    await trying("the team's channels", () => readTeamChannels(studio, server, active, false));
    // PRs come before issues, because merging closes the issue.
    await followPulls(studio);
    await trying("GitHub's issues", () => syncIssues(studio));
    await trying("the releases", () => followReleases(studio));
  });
}

/** Rule 15, for the tickets that no step of this run will look at: those in review, or with no fault found. */
async function hearTheTeam({ studio }: Bot, run: Run): Promise<void> {
  const meter = storedMeter(studio.db, studio.settings.limits, { runId: run.id });
  const waiting = ["in-review", "ci-red", "needs-decision", "needs-push-approval", "no-fault", "stuck"];
  // Tickets with no fault never close, so they would pile up. An old one is looked at again only if it moves.
  const stale = (ticket: Ticket): boolean =>
    statusOf(ticket).name === "no-fault" && (ticket.facts.at(-1)?.at.getTime() ?? 0) < Date.now() - noFaultWatchMs;
  for (const ticket of studio.ledger.all().filter((each) => waiting.includes(statusOf(each).name) && !stale(each))) {
    await run.checkpoint();
    if (pausedBy(studio)) return;
    await matchNotes(studio, ticket, meter).catch((error: unknown) =>
      studio.log.warn({ err: error, ticket: ticket.id }, "could not match the team's notes"),
    );
  }
}

/** `/bugbot run`: silent reconcile, dashboard, dispatch. */
export function runScript(bot: () => Bot): Script {
  let snags: Snags = new Map();
  return {
    async work(run: Run): Promise<void> {
      const { studio, outbox, dashboard } = bot();
      snags = new Map();
      await outbox.silently(async () => {
        await reconcile(bot());
        await run.checkpoint();
        await dashboard.show();
      });
      await run.checkpoint();
      if (studio.settings.replies.hold === "until-run")
        await outbox.release(ne(replies.purpose, "walk-back"), "cleared");
      await outbox.flushAll();
      await takeInWaiting(studio, run.id);
      await hearTheTeam(bot(), run);
      await dispatch(studio, run, snags);
    },
    async wrapUp(run: Run, ending: Ending): Promise<void> {
      const { studio, settle, background, outbox } = bot();
      const settling = Promise.all(studio.ledger.unsettled().map(settle)).then(() => outbox.flushAll());
      background("settle the run's tickets", settling);
      await settling.catch(() => undefined);
      await reportRun(studio, run, ending, snags);
    },
  };
}
