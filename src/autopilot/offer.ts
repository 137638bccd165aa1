import { exposed } from "../delivery/exposed.ts";
import type { Ending } from "../runs/runs.ts";
import { pausedBy } from "../studio/pause.ts";
import type { Studio } from "../studio/studio.ts";
import { hasOpenDraft } from "../tickets/plan.ts";
import type { Account } from "./account.ts";
import { endTs, folderName } from "./folder.ts";
import { saveJournal } from "./journal.ts";
import { finalPage, notesOf } from "./notes.ts";

export type Offer = { url: string } | { whyNot: string };

/** Opens the run's notes as a draft PR. Safe to repeat. */
export async function offerNotes(studio: Studio, account: Account, ending: Ending): Promise<Offer> {
  const { repository, github, settings, ledger, marks } = studio;
  const { run, journal } = account;
  const branch = `auto/run-${run.id}`;
  if (ledger.all().filter(hasOpenDraft).length >= settings.limits.openDrafts)
    return { whyNot: "The limit of open drafts is reached." };
  const head = await repository.fetchHead(settings.github.branch);

  // Rule 11 holds for notes too: they quote a model, and a documentation build can run what is in Markdown.
  if ((await exposed(studio, branch, head, head.commit)).length > 0)
    return { whyNot: "CI would run on them with secrets or write access." };
  if (pausedBy(studio)) return { whyNot: "I am paused." };

  const title = `Add the notes of autopilot run ${run.id}`;
  const files = [...notesOf(account, "github"), endTs(run.deadline)].map(({ path, content }) => ({
    path: `${folderName(run.id)}/${path}`,
    content,
  }));
  const commit = await repository.commitFiles({ base: head.commit, files, message: title, date: new Date() });
  journal.commits.push(commit);
  await saveJournal(marks, journal);
  const ours = journal.commits;
  const pushed = await repository.push({ to: github.pushTarget, branch, commit, defaultBranch: head.branch, ours });
  if (pushed === "foreign-commits") return { whyNot: "Their branch holds someone else's commits." };
  if (pushed !== "pushed") return { whyNot: `GitHub refused the push: ${pushed.rejected}` };
  const body = finalPage(account, ending, "github");
  const { url } = await github.ensureDraft({ branch, base: head.branch, title, body, labels: [], ignore: [] });
  return { url };
}
