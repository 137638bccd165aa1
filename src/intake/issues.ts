import { and, eq } from "drizzle-orm";
import type { Issue } from "../github/github.ts";
import { digest } from "../platform/digest.ts";
import { posts, threads } from "../store/schema.ts";
import type { Studio } from "../studio/studio.ts";
import { lastFactId, latest } from "../tickets/facts.ts";
import { issueThread } from "../tickets/names.ts";
import { isOpen } from "../tickets/status.ts";
import { type Incoming, storePost } from "./posts.ts";

/** Brings in the GitHub issues that changed since the last time. It calls no model. */
export async function syncIssues(studio: Studio): Promise<void> {
  const since = studio.marks.get("issues") ?? null;
  const changed = await studio.github.issuesSince(since);
  for (const issue of changed) await storeIssue(studio, issue.number, issue);
  // GitHub lists PRs with issues, so where only PRs change the cursor must still move. A day allows for clocks that differ.
  const yesterday = `${new Date(Date.now() - 86_400_000).toISOString().slice(0, 10)}T00:00:00Z`;
  await studio.marks.set("issues", [yesterday, since ?? "", ...changed.map((issue) => issue.updatedAt)].sort().at(-1));
}

/** Why the bot must leave an issue alone. `human-review-required` wins over `claude-fix`. */
function stopOn({ labels }: Issue): string | null {
  const stop = ["human-review-required", "needs-devteam"].find((label) => labels.includes(label));
  return stop ?? (labels.includes("claude-fix") ? null : "no claude-fix label");
}

export async function storeIssue(studio: Studio, number: number, issue: Issue | null): Promise<void> {
  const { db, ledger } = studio;
  const id = issueThread(number);
  const stop = issue && stopOn(issue);
  const state = { deleted: !issue?.open, backlog: stop !== null };
  if (issue) {
    const ownerId = `github:${issue.author}`;
    const createdAt = new Date(issue.createdAt);
    await db
      .insert(threads)
      .values({ id, forum: "issue", ownerId, createdAt, ...state })
      .onConflictDoUpdate({ target: threads.id, set: state });
    const text = `${issue.title}\n\n${issue.body}`;
    if (issue.open && !stop)
      await storeIfChanged(studio, {
        id,
        threadId: id,
        authorId: ownerId,
        handle: issue.author,
        text,
        postedAt: createdAt,
      });
  } else {
    await db.update(threads).set(state).where(eq(threads.id, id));
    await db.delete(posts).where(eq(posts.threadId, id));
  }

  for (const ticket of ledger.inThread(id)) {
    const key = `issue:${lastFactId(ticket)}`;
    const ended = latest(ticket.facts, "closed", "retry");
    if (!issue?.open) {
      if (isOpen(ticket))
        await ledger.record(ticket, key, { type: "closed", reason: "Its issue was closed or deleted.", by: null });
    } else if (ended?.type === "closed" && !ended.by) {
      await ledger.record(ticket, key, { type: "retry", by: null });
    }
    if (issue && stop !== (latest(ticket.facts, "labelled")?.stop ?? null)) {
      await ledger.record(ticket, `${key}:labels`, { type: "labelled", stop });
    }
  }
}

export async function storeIfChanged({ db }: Studio, post: Omit<Incoming, "revision">): Promise<void> {
  const revision = digest(post.text);
  const same = await db
    .select({ id: posts.id })
    .from(posts)
    .where(and(eq(posts.id, post.id), eq(posts.revision, revision)));
  if (same.length === 0) await storePost(db, { ...post, revision });
}
