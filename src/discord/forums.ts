import { Routes } from "discord.js";
import { inArray, sql } from "drizzle-orm";
import pLimit from "p-limit";
import { coalesced, Turns } from "../platform/turns.ts";
import { messageOf } from "../platform/user-error.ts";
import { threads } from "../store/schema.ts";
import type { Studio } from "../studio/studio.ts";
import { onDiscord } from "../tickets/names.ts";
import { isOpen } from "../tickets/status.ts";
import { NotYet, storeThread } from "./forum-thread.ts";
import { activeThreads, archivedThreads, type Channel, createdAt } from "./read.ts";
import type { Server } from "./server.ts";

const batch = 500;
/** Discord can drop an event even while connected, so the forums are listed this often anyway. */
const listEveryMs = 900_000;

/** Keeps the store in step with the forums. It reads only what changed, calls no model and says nothing. */
export class Forums {
  readonly #studio: Studio;
  readonly #server: Server;
  readonly #turns = new Turns();
  /** Threads that could not be read yet. A restart forgets them, but then their hints still differ. */
  readonly #behind = new Set<string>();
  /** The first listing comes with the gateway session. */
  #listAgainAt = Infinity;

  constructor(studio: Studio, server: Server) {
    this.#studio = studio;
    this.#server = server;
  }

  readonly readNew: (id: string) => Promise<void> = coalesced((id: string) => this.#read(id, false));
  readonly readWhole: (id: string) => Promise<void> = coalesced((id: string) => this.#read(id, true));

  /** Has the next tick read this thread, unless something reads it sooner. */
  expect(id: string): void {
    this.#behind.add(id);
  }

  async catchUp(): Promise<void> {
    if (Date.now() >= this.#listAgainAt) await this.reconcile();
    await this.#readEach([...this.#behind]);
  }

  /** Returns the server's active threads, which the team's channels need too. */
  async reconcile(): Promise<Channel[]> {
    const { marks } = this.#studio;
    const { rest, settings } = this.#server;
    this.#listAgainAt = 0;
    const forums = await this.#readable();
    const before = await activeThreads(rest, settings.guild);
    const archives = new Map<string, Channel[]>();
    for (const id of forums) {
      archives.set(id, await archivedThreads(rest, Routes.channelThreads(id, "public"), marks.get(`archived:${id}`)));
    }
    // A thread can move from one list to the other while they are being read.
    const active = await activeThreads(rest, settings.guild);
    const listed = [
      ...new Map(
        [...before, ...[...archives.values()].flat(), ...active].map((thread) => [thread.id, thread]),
      ).values(),
    ];
    const ours = listed.filter((thread) => forums.includes(thread.parentId));

    for (let from = 0; from < ours.length; from += batch)
      await this.#readEach(await this.#changedAmong(ours.slice(from, from + batch)));
    const complete = forums.length === this.#server.forums.length;
    if (complete) await this.#readEach(await this.#vanished(ours));
    for (const [id, [newest]] of archives) {
      // The cursor must not pass a thread that is still unread.
      if (newest && !archives.get(id)?.some((thread) => this.#behind.has(thread.id)))
        await marks.set(`archived:${id}`, newest.archivedAt);
    }
    if (complete) this.#listAgainAt = Date.now() + listEveryMs;
    return active;
  }

  /** A forum that the bot has lost is left as it was last seen, and the team is told once a day. */
  async #readable(): Promise<string[]> {
    const readable: string[] = [];
    for (const [, id] of this.#server.forums) {
      try {
        this.#server.needHistory(id);
        readable.push(id);
      } catch (error) {
        const key = `unreadable:${id}:${new Date().toISOString().slice(0, 10)}`;
        await this.#studio.community.tell(key, `🔴 ${messageOf(error)}`).catch(() => undefined);
        this.#studio.log.warn({ forum: id }, messageOf(error));
      }
    }
    return readable;
  }

  /** Threads with nothing since the first start are the backlog. They are counted, not read. */
  async #changedAmong(listed: Channel[]): Promise<string[]> {
    const { db, marks } = this.#studio;
    const began = new Date(marks.get("first-start") ?? 0);
    const rows = await db
      .select({ id: threads.id, hint: threads.hint, backlog: threads.backlog })
      .from(threads)
      .where(
        inArray(
          threads.id,
          listed.map(({ id }) => id),
        ),
      );
    const stored = new Map(rows.map((row) => [row.id, row]));
    const changed = listed.filter(({ id, hint }) => stored.get(id)?.hint !== hint);
    const isBacklog = ({ id, lastMessageId }: Channel): boolean =>
      stored.get(id)?.backlog !== false && createdAt(id) < began && createdAt(lastMessageId) < began;
    const backlog = changed.filter(isBacklog).map(({ id, parentId, ownerId, hint }) => {
      return {
        id,
        forum: this.#server.forumOf(parentId) ?? "bugs",
        ownerId,
        hint,
        backlog: true,
        createdAt: createdAt(id),
      };
    });
    if (backlog.length > 0) {
      await db
        .insert(threads)
        .values(backlog)
        .onConflictDoUpdate({ target: threads.id, set: { hint: sql`excluded.hint` } });
    }
    return changed.filter((thread) => !isBacklog(thread)).map(({ id }) => id);
  }

  /** Open tickets' threads that were active last time and are in no list now. Only a direct read shows that they are gone. */
  async #vanished(listed: Channel[]): Promise<string[]> {
    const { marks, ledger } = this.#studio;
    const seen = new Set(listed.map(({ id }) => id));
    const open = new Set(
      ledger
        .all()
        .filter((ticket) => isOpen(ticket) && onDiscord(ticket.threadId))
        .map(({ threadId }) => threadId),
    );
    const resting = new Set(marks.get("archived-tickets")?.split(" "));
    for (const { id, archived } of listed) archived ? resting.add(id) : resting.delete(id);
    const missing = [...open].filter((id) => !seen.has(id) && !resting.has(id));
    await marks.set("archived-tickets", [...open].filter((id) => resting.has(id) || !seen.has(id)).join(" "));
    return missing;
  }

  async #readEach(ids: string[]): Promise<void> {
    await pLimit(4).map(ids, (id) =>
      this.readWhole(id).catch((error: unknown) =>
        this.#studio.log.warn({ err: error, thread: id }, "could not read a thread; it waits"),
      ),
    );
  }

  #read(id: string, whole: boolean): Promise<void> {
    return this.#turns.take(id, async () => {
      this.#behind.add(id);
      try {
        await storeThread(this.#studio, this.#server, id, whole);
        this.#behind.delete(id);
      } catch (error) {
        if (!(error instanceof NotYet)) throw error;
      }
    });
  }
}
