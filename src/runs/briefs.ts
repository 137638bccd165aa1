import { and, eq, inArray } from "drizzle-orm";
import { capLifted } from "../decisions/calls.ts";
import { screen } from "../guard/guard.ts";
import { maskTokens } from "../guard/mask.ts";
import { handleOf, screenedPosts } from "../intake/posts.ts";
import type { Meter } from "../model/meter.ts";
import { posts } from "../store/schema.ts";
import { watchingModel } from "../studio/pause.ts";
import type { Studio } from "../studio/studio.ts";
import { every, latest, reportOf, type Ticket } from "../tickets/facts.ts";
import { progressOf } from "../tickets/progress.ts";
import type { Brief, FixOrder } from "../workshop/contract.ts";

/** Rules 14 and 18: this ticket's screened text, and decisions from the record. Nothing else. */
export async function briefFor({ db }: Studio, ticket: Ticket): Promise<Brief> {
  const reports = await screenedPosts(db, ticket.threadId);
  const broken = latest(ticket.facts, "still-broken")
    ? " A fix was shipped, and a player says that it is still broken."
    : "";
  return {
    kind: ticket.kind,
    summary: `${reportOf(ticket).summary}${broken}`,
    reports: reports.map(({ authorId, text, images }) => ({
      author: authorId === ticket.reporterId ? "the reporter" : "another player",
      text,
      images,
    })),
    decisions: progressOf(ticket).decisions.map(({ fact, question, option }) => ({
      question,
      answer: option.label,
      by: fact.by.map(({ handle }) => handle),
      at: fact.at.toISOString(),
    })),
    guidance: [
      ...new Map(
        every(ticket.facts, "noted").map(({ noteId, by, text }) => [noteId, { author: by.handle, text }]),
      ).values(),
    ],
  };
}

export function wantsWideDiagnosis(ticket: Ticket): boolean {
  return every(ticket.facts, "noted").some(({ stance }) => stance === "wider");
}

export async function fixOrderFor(
  studio: Studio,
  ticket: Ticket,
  onlyPart: string | null,
  meter: Meter,
): Promise<FixOrder> {
  const { diagnosis, pull, round } = progressOf(ticket);
  const last = latest(round, "attempted");
  const feedback = await reviewComments(studio, ticket);
  if (last && last.outcome !== "proven" && !last.mandate.startsWith("diagnose"))
    feedback.push({ from: "the last attempt", text: last.detail });
  if (pull?.state === "open" && pull.seen?.ci === "red")
    feedback.push({ from: "CI", text: await ciLog(studio, pull.seen.head, meter) });

  // Work that has been merged is in the base already.
  const since = pull?.state === "merged" ? pull.opened.id : 0;
  const kept = every(round, "attempted").findLast(
    ({ id, outcome }) => id > since && ["proven", "over-cap", "review-blocked"].includes(outcome),
  );
  const result = kept && (await studio.jobs.result(kept.job));
  const previousPatch = result?.type === "attempt" && "patch" in result.attempt ? result.attempt.patch : null;
  return {
    brief: await briefFor(studio, ticket),
    diagnosis: diagnosis?.diagnosis ?? null,
    onlyPart,
    previousPatch,
    feedback,
    capLifted: capLifted(ticket),
  };
}

async function reviewComments({ db }: Studio, ticket: Ticket): Promise<FixOrder["feedback"]> {
  const ids = every(progressOf(ticket).round, "feedback").map(({ postId }) => postId);
  const comments = await db
    .select()
    .from(posts)
    .where(and(inArray(posts.id, ids), eq(posts.stage, "done")))
    .orderBy(posts.postedAt);
  const feedback: FixOrder["feedback"] = [];
  for (const { authorId, text } of comments)
    feedback.push({ from: `reviewer ${(await handleOf(db, authorId)) ?? ""}`, text });
  return feedback;
}

async function ciLog(studio: Studio, commit: string, meter: Meter): Promise<string> {
  const text = maskTokens(await studio.github.ciLog(commit)) || "CI failed, and no log is to be had.";
  const { flagged } = await watchingModel(studio, () => screen(studio.model, meter, { source: "a CI log", text }));
  return flagged ? "CI failed. The guard held back its log." : text;
}
