import { type APIGuildForumChannel, PermissionFlagsBits, Routes } from "discord.js";
import type { Status } from "../tickets/status.ts";
import { isGone, readChannel } from "./read.ts";
import type { Server } from "./server.ts";

export const statusTags = [
  "Tracked",
  "Needs info",
  "With the team",
  "Accepted",
  "In review",
  "Shipped",
  "Closed",
] as const;
export type StatusTag = (typeof statusTags)[number];

const tagsPerThread = 5;
const tagsPerForum = 20;

/** Tags are public, so they say no more than the replies do: a grave bug looks like any other. */
export function tagFor(status: Status, isFeature: boolean): StatusTag {
  switch (status.name) {
    case "no-fault":
      return status.outcome === "needs-info" || status.outcome === "cannot-reproduce" ? "Needs info" : "Closed";
    case "needs-decision":
    case "on-hold":
    case "taken-over":
    case "pr-closed":
      return "With the team";
    case "to-fix":
    case "to-push":
      return isFeature ? "Accepted" : "Tracked";
    case "in-review":
    case "ci-red":
    case "merged":
      return "In review";
    case "shipped":
      return "Shipped";
    case "declined":
    case "closed":
      return "Closed";
    default:
      return "Tracked";
  }
}

function tagsOf(server: Server, forumId: string): { id: string; name: string }[] {
  const forum = server.channel(forumId);
  return forum?.isThreadOnly() ? forum.availableTags : [];
}

/** Swaps our status tags on a thread, and leaves the owner's other tags as they are. */
export async function showTags(server: Server, threadId: string, wanted: StatusTag[]): Promise<void> {
  try {
    const thread = await readChannel(server.rest, threadId);
    if (!server.may(thread.parentId, PermissionFlagsBits.ManageThreads)) return;
    const named = (names: readonly string[]): string[] =>
      tagsOf(server, thread.parentId)
        .filter((tag) => names.some((name) => name.toLowerCase() === tag.name.toLowerCase()))
        .map(({ id }) => id);
    const others = thread.tags.filter((id) => !named(statusTags).includes(id));
    const tags = [...others, ...named(wanted)].slice(0, tagsPerThread);
    if (tags.toSorted().join() === thread.tags.toSorted().join()) return;
    await server.rest.patch(Routes.channel(threadId), {
      body: { applied_tags: tags, ...(thread.archived && { archived: false }) },
    });
    if (thread.archived) await server.rest.patch(Routes.channel(threadId), { body: { archived: true } });
  } catch (error) {
    if (!isGone(error)) throw error;
  }
}

/** The forum's tag list with ours added, or undefined if it has them. Discord replaces the list whole. */
export function withStatusTags(forum: Pick<APIGuildForumChannel, "available_tags">): object[] | undefined {
  const have = forum.available_tags ?? [];
  const missing = statusTags.filter((name) => !have.some((tag) => tag.name.toLowerCase() === name.toLowerCase()));
  const room = missing.slice(0, tagsPerForum - have.length);
  return room.length > 0 ? [...have, ...room.map((name) => ({ name, moderated: true }))] : undefined;
}

/** Adds our tags to each forum where the bot is allowed to. Elsewhere it uses those that the owner made. */
export async function ensureStatusTags(server: Server): Promise<void> {
  for (const [, id] of server.forums) {
    if (!server.may(id, PermissionFlagsBits.ManageChannels)) continue;
    const available_tags = withStatusTags((await server.rest.get(Routes.channel(id))) as APIGuildForumChannel);
    if (available_tags) await server.rest.patch(Routes.channel(id), { body: { available_tags } });
  }
}
