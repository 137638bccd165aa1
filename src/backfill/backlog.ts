import { and, eq, inArray } from "drizzle-orm";
import type { Role, Settings } from "../config/settings.ts";
import { cost, highestPrice, knownPrice } from "../model/prices.ts";
import { type Forum, threads } from "../store/schema.ts";
import type { Db } from "../store/store.ts";

export const forumNames: Forum[] = ["bugs", "features", "questions"];

export interface OldThread {
  id: string;
  forum: string;
  createdAt: Date;
}

/** The threads from before the first start that nobody has taken on, oldest first. Without a forum, those of all. */
export async function backlogOf(db: Db, forum: string | null | undefined): Promise<OldThread[]> {
  const forums = forumNames.filter((name) => !forum || name === forum);
  const found = await db
    .select({ id: threads.id, forum: threads.forum, createdAt: threads.createdAt })
    .from(threads)
    .where(and(eq(threads.backlog, true), eq(threads.deleted, false), inArray(threads.forum, forums)));
  return found.sort((a, b) => Number(BigInt(a.id) - BigInt(b.id)));
}

/** The backlog has not been read, so the size of a thread is assumed. */
export const assumedPosts = 3;

/** What screening, sorting and answering these would cost at today's prices, with no help from the cache. */
export function estimate(list: OldThread[], settings: Settings): number {
  const call = (role: Role, input_tokens: number, output_tokens: number): number =>
    cost(knownPrice(settings.models[role], settings) ?? highestPrice, { input_tokens, output_tokens });
  const sorting = assumedPosts * (call("guard", 2000, 150) + call("triage", 3000, 300));
  const answering = call("answer", 6000, 400) + call("critic", 2500, 150);
  return list.length * sorting + list.filter(({ forum }) => forum === "questions").length * answering;
}
