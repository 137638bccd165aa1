import { eq, inArray } from "drizzle-orm";
import { knowledgeHosts } from "../answers/knowledge.ts";
import { secretValues } from "../config/secrets.ts";
import { meterFor, screenedTalk } from "../intake/posts.ts";
import { clip } from "../platform/text.ts";
import { players, posts } from "../store/schema.ts";
import { noteRecovery, watchingModel } from "../studio/pause.ts";
import type { Studio } from "../studio/studio.ts";
import { checkReply } from "./checks.ts";
import { askCritic } from "./critic.ts";
import type { Reply } from "./queue.ts";

/** The checks that code can make by itself (rules 21, 22, 24). */
export function findingIn({ settings, secrets }: Studio, draft: string, handles: string[] = []): string | null {
  return checkReply(draft, {
    linkHosts: [...settings.replies.linkHosts, ...knowledgeHosts(settings.knowledge.links)],
    terms: settings.spoilers.terms,
    secrets: secretValues(secrets),
    repo: settings.github.repo,
    handles,
  });
}

/** Why a reply must not go out, or null. Throws when the critic cannot be asked or gives no verdict. */
export async function objectionTo(studio: Studio, reply: Reply): Promise<string | null> {
  const { db } = studio;
  if (reply.author !== "model") return findingIn(studio, reply.draft);
  const inThread = db.select({ id: posts.authorId }).from(posts).where(eq(posts.threadId, reply.threadId));
  const handles = (await db.select().from(players).where(inArray(players.id, inThread))).flatMap(
    ({ handle }) => handle ?? [],
  );
  const found = findingIn(studio, reply.draft, handles);
  if (found) return found;

  const asked = (await screenedTalk(db, reply.threadId)).map((post) => clip(post.text, 2000)).join("\n---\n");
  // An answer is paid for by whoever asked. A ticket's news is owed to the player even once the ticket's budget is gone.
  const meter = meterFor(studio, reply.threadId, { authorId: reply.playerId });
  const finding = await watchingModel(studio, () =>
    askCritic(studio.model, meter, { draft: reply.draft, asked, evidence: reply.evidence }),
  );
  await noteRecovery(studio);
  return finding;
}
