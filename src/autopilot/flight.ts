import { setTimeout as sleep } from "node:timers/promises";
import { aborted } from "node:util";
import { milliseconds } from "../config/duration.ts";
import type { SettingsWith } from "../config/settings.ts";
import { followPulls, markOnGitHub } from "../delivery/follow-up.ts";
import { explore } from "../explore/explore.ts";
import { syncIssues } from "../intake/issues.ts";
import { takeInWaiting } from "../intake/waiting.ts";
import { messageOf } from "../platform/user-error.ts";
import { dispatch, type Snags } from "../runs/dispatch.ts";
import type { Ending, Run } from "../runs/runs.ts";
import { storedMeter } from "../spend/meter.ts";
import type { OpenStudio } from "../studio/open.ts";
import { modelIsDown, noteRecovery, pausedBy } from "../studio/pause.ts";
import type { Studio } from "../studio/studio.ts";
import { reportOf } from "../tickets/facts.ts";
import { fromAnIssue, labelOf } from "../tickets/names.ts";
import { isOpen } from "../tickets/status.ts";
import type { WorkerPool } from "../worker/pool.ts";
import { type Account, accountOf } from "./account.ts";
import { closingDigest, type Digest, iterationDigest } from "./digest.ts";
import { fileFinding, findingsOf, keepFinding, knownFindings, screenshotPath, takeUnfiled } from "./findings.ts";
import { folderOf, writeNotes } from "./folder.ts";
import { type Iteration, type Journal, openIteration, readJournal, saveJournal } from "./journal.ts";
import { notesOf } from "./notes.ts";
import { type Offer, offerNotes } from "./offer.ts";
import { phase } from "./phase.ts";
import { readyToExplore } from "./readiness.ts";

/** One autopilot run: pre-flight, explore, file and fix, again and again. After a crash it goes on from its journal. */
export class Flight {
  readonly #studio: Studio;
  readonly #pool: WorkerPool;
  readonly #run: Run;
  readonly #journal: Journal;
  readonly #snags: Snags = new Map();

  constructor({ studio, workbench }: OpenStudio, run: Run) {
    this.#studio = studio;
    this.#pool = workbench.workshop.pool;
    this.#run = run;
    this.#journal = readJournal(studio.marks, run);
  }

  async fly(): Promise<void> {
    const [studio, run] = [this.#studio, this.#run];
    const settings = readyToExplore(studio.settings);
    for (;;) {
      await run.checkpoint();
      const iteration = openIteration(this.#journal) ?? this.#begin();
      await this.#save();
      await phase(studio, run, () => this.#preflight(iteration));
      if (!iteration.explored) await phase(studio, run, () => this.#explore(iteration, settings));
      for (const found of await takeUnfiled(studio.db, run.id, iteration.number)) {
        await phase(studio, run, () => fileFinding(studio, run, found));
      }
      await this.#save();
      await phase(studio, run, () => this.#fix());
      await run.checkpoint();
      if (await this.#exhausted(iteration)) return run.end("done", "Nothing new was left to explore.");

      await this.#markTickets();
      const account = await this.#account();
      // The folder holds the same news, so Discord being down does not end the run.
      await this.#tell(`${iteration.number}`, iterationDigest(account, iteration)).catch((error: unknown) =>
        studio.log.error({ err: error, run: run.id }, "could not send autopilot's digest"),
      );
      iteration.heartbeat = account.totals;
      await this.#save();
      await sleep(milliseconds(settings.autopilot.rest), undefined, { signal: run.signal });
    }
  }

  async land(ending: Ending): Promise<void> {
    await this.#markTickets();
    const account = await this.#account();
    const last = openIteration(this.#journal);
    if (last) Object.assign(last, { heartbeat: account.totals, final: true });
    await this.#save();
    const offer = await offerNotes(this.#studio, account, ending).catch(
      (error: unknown): Offer => ({ whyNot: messageOf(error) }),
    );
    const folder = folderOf(this.#studio.settings, this.#run.id);
    await this.#tell("end", closingDigest(account, last, { ending, offer, folder }));
  }

  #begin(): Iteration {
    const { iterations } = this.#journal;
    const iteration = { number: iterations.length + 1, startedAt: new Date().toISOString() };
    iterations.push(iteration);
    return iteration;
  }

  /** Rule 10. */
  async #preflight(iteration: Iteration): Promise<void> {
    const [studio, run] = [this.#studio, this.#run];
    // PRs come before issues, because merging closes the issue.
    await followPulls(studio);
    await syncIssues(studio);
    const { commit } = await studio.repository.fetchHead(studio.settings.github.branch);
    const id = `baseline-${iteration.number}-${commit.slice(0, 12)}-${run.id}`;
    const order = { task: "baseline", base: commit } as const;
    const result = await studio.jobs.submit({ id, ticketId: 0, runId: run.id, order }, run.signal);
    if (result.type !== "baseline") {
      return run.end("halted", `The baseline could not be checked. ${"detail" in result ? result.detail : ""}`);
    }
    iteration.baseline = { commit, green: result.green };
    await this.#save();
    if (!result.green) await run.end("halted", `The default branch is red. ${result.detail}`);
  }

  async #explore(iteration: Iteration, settings: SettingsWith<"autopilot">): Promise<void> {
    const { db, marks, model, ledger } = this.#studio;
    const { id: runId, signal } = this.#run;
    const before: string[] = JSON.parse(marks.get("covered") ?? "[]");
    const onTracker = ledger
      .all()
      .filter((ticket) => fromAnIssue(ticket) && isOpen(ticket))
      .map((ticket) => ({ id: labelOf(ticket), title: reportOf(ticket).summary }));
    const { covered, unconfirmed, flagged, cutShort } = await explore({
      pool: this.#pool,
      model,
      settings,
      meter: storedMeter(db, settings.limits, { runId }),
      covered: before,
      known: [...(await knownFindings(db)), ...onTracker],
      found: (finding) => keepFinding(db, runId, iteration.number, finding),
      signal,
    });
    // A shutdown cuts the worker short, and that must not pass for a finished exploration.
    await this.#run.checkpoint();
    await noteRecovery(this.#studio);
    const told = this.#journal.iterations.flatMap(({ explored }) => explored?.flagged ?? []).map(({ url }) => url);
    iteration.explored = {
      newPages: covered.filter((page) => !before.includes(page)).length,
      flagged: flagged.filter(({ url }) => !told.includes(url)),
      unconfirmed,
      cutShort,
    };
    await this.#save();
    await marks.set("covered", JSON.stringify(covered));
  }

  async #fix(): Promise<void> {
    const [studio, run] = [this.#studio, this.#run];
    await syncIssues(studio);
    // Each push reads these again, and waits if it cannot.
    await studio.community
      .readTeamChannels()
      .catch((error: unknown) => studio.log.warn({ err: error }, "could not read the team's channels"));
    await Promise.race([takeInWaiting(studio, run.id), aborted(run.signal, this)]);
    this.#snags.clear();
    // One worker, so that no fourth attempt is under way when the third fails.
    await dispatch(studio, run, this.#snags, { only: fromAnIssue, workers: 1 });
  }

  /** Another look would cost as much and show as little. An outage may have left issues unread. */
  async #exhausted({ number, explored }: Iteration): Promise<boolean> {
    const found = await findingsOf(this.#studio.db, this.#run.id);
    const news = explored?.newPages || found.some(({ iteration, issue }) => iteration === number && issue);
    return !news && !modelIsDown(this.#studio) && !pausedBy(this.#studio);
  }

  async #markTickets(): Promise<void> {
    const { ledger, log } = this.#studio;
    for (const ticket of ledger.unsettled().filter(fromAnIssue)) {
      await markOnGitHub(this.#studio, ticket).catch((error: unknown) =>
        log.warn({ err: error, ticket: ticket.id }, "could not label a ticket on GitHub"),
      );
    }
  }

  #account(): Promise<Account> {
    return accountOf(this.#studio, this.#run, this.#journal, this.#snags);
  }

  async #save(): Promise<void> {
    await saveJournal(this.#studio.marks, this.#journal);
    const account = await this.#account();
    const screenshots = account.items.flatMap(({ found }) =>
      found ? { path: screenshotPath(found), content: Buffer.from(found.finding.screenshot.base64, "base64") } : [],
    );
    await writeNotes(folderOf(this.#studio.settings, this.#run.id), [...notesOf(account, "team"), ...screenshots]);
  }

  #tell(key: string, { text, ...telling }: Digest): Promise<void> {
    return this.#studio.community.tell(`autopilot:${this.#run.id}:${key}`, text, telling);
  }
}
