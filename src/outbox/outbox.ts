import { ButtonStyle } from "discord.js";
import { and, eq, inArray, isNull, type SQL } from "drizzle-orm";
import { button, rows } from "../discord/components.ts";
import { isGone, readChannel } from "../discord/read.ts";
import type { Server } from "../discord/server.ts";
import { findSent, gistOf, post, wasFiltered } from "../discord/speak.ts";
import { Patience } from "../intake/patience.ts";
import { handleOf, isStalled } from "../intake/posts.ts";
import { teamSteppedIn } from "../intake/questions.ts";
import { NoVerdict } from "../model/errors.ts";
import { OverBudget } from "../model/meter.ts";
import { storable } from "../platform/text.ts";
import { coalesced } from "../platform/turns.ts";
import { posts, type ReplyState, replies, runs } from "../store/schema.ts";
import { pausedBy } from "../studio/pause.ts";
import type { Studio } from "../studio/studio.ts";
import { fillHandle } from "./checks.ts";
import { objectionTo } from "./clearance.ts";
import { nameless } from "./player-words.ts";
import type { Reply } from "./queue.ts";

const pending: ReplyState[] = ["unchecked", "cleared", "sending"];
const criticTries = 8;

/** Rule 20: checks, records and sends every message to a player, in order for each player in a thread. */
export class Outbox {
  readonly #studio: Studio;
  readonly #server: Server;
  readonly #needsTheTeam: () => void;
  readonly #patience = new Patience();
  #hushed = 0;

  constructor(studio: Studio, server: Server, needsTheTeam: () => void) {
    this.#studio = studio;
    this.#server = server;
    this.#needsTheTeam = needsTheTeam;
  }

  readonly flush: (threadId: string) => Promise<void> = coalesced(async (threadId: string): Promise<void> => {
    const { db } = this.#studio;
    const waiting = and(eq(replies.threadId, threadId), inArray(replies.state, pending));
    const behind = new Set<string>();
    for (const reply of await db.select().from(replies).where(waiting).orderBy(replies.id)) {
      if (!behind.has(reply.playerId) && !(await this.#carry(reply))) behind.add(reply.playerId);
    }
    this.#needsTheTeam();
  });

  async flushAll(): Promise<void> {
    const { db, log } = this.#studio;
    for (const { id } of await db
      .selectDistinct({ id: replies.threadId })
      .from(replies)
      .where(inArray(replies.state, pending))) {
      await this.flush(id).catch((error: unknown) =>
        log.warn({ err: error, thread: id }, "a reply could not be sent; it waits"),
      );
    }
  }

  /** Reconcile says nothing to players: whatever comes up meanwhile waits for the next flush. */
  async silently<T>(work: () => Promise<T>): Promise<T> {
    this.#hushed++;
    try {
      return await work();
    } finally {
      this.#hushed--;
    }
  }

  /** Sends or drops the held replies that match, and says how many there were. */
  async release(which: SQL | undefined, state: "cleared" | "dropped"): Promise<number> {
    const held = and(eq(replies.state, "held"), which);
    const moved = await this.#studio.db
      .update(replies)
      .set({ state })
      .where(held)
      .returning({ threadId: replies.threadId });
    for (const { threadId } of moved) this.#studio.changes.emit("reply", threadId);
    return moved.length;
  }

  /** False if the reply has to wait, and with it all that follow for that player. */
  async #carry(reply: Reply): Promise<boolean> {
    if (this.#silent()) return false;
    if (reply.state === "unchecked") {
      const finding = await this.#check(reply);
      if (finding === undefined) return false;
      const state = finding ? "blocked" : (await this.#mustHold(reply)) ? "held" : "cleared";
      if (!(await this.#move(reply, { state, finding: finding && storable(finding) })) || state !== "cleared")
        return true;
    }
    try {
      return await this.#send(reply);
    } catch (error) {
      if (isGone(error)) await this.#move(reply, { state: "dropped" });
      else if (wasFiltered(error))
        await this.#move(reply, { state: "blocked", finding: `Discord's filter refused it: ${error.message}` });
      else throw error;
      return true;
    }
  }

  /** The finding, null for a pass, or undefined if it must be checked later. A critic that never decides counts as "no". */
  async #check(reply: Reply): Promise<string | null | undefined> {
    if (this.#patience.resting(reply.id)) return undefined;
    let finding: string | null;
    try {
      finding = await objectionTo(this.#studio, reply);
    } catch (error) {
      if (error instanceof OverBudget) return undefined;
      if (!(error instanceof NoVerdict)) throw error;
      if (!error.refused && this.#patience.failed(reply.id, this.#studio.settings) < criticTries) return undefined;
      finding = `The critic gave no verdict. ${error.message}`;
    }
    this.#patience.settled(reply.id);
    return finding;
  }

  async #send(reply: Reply): Promise<boolean> {
    const { db } = this.#studio;
    if (reply.state === "sending") {
      const taken = await db
        .select({ id: replies.messageId })
        .from(replies)
        .where(eq(replies.threadId, reply.threadId));
      const lost = {
        gist: gistOf(reply.sentText ?? ""),
        since: reply.at,
        author: this.#server.selfId,
        taken: taken.map(({ id }) => id),
      };
      const messageId = await findSent(this.#server.rest, reply.threadId, lost);
      if (messageId) return this.#move(reply, { state: "sent", messageId });
    }
    const { locked } = await readChannel(this.#server.rest, reply.threadId);
    if (locked || (await this.#overtaken(reply))) return this.#move(reply, { state: "dropped" });
    if (this.#silent() || (reply.author !== "team" && (await isStalled(db, reply.threadId, reply.playerId))))
      return false;

    const sentText = fillHandle(reply.draft, (await handleOf(db, reply.playerId)) ?? nameless);
    if (
      !(await this.#move(reply, { state: "sending", sentText, at: reply.state === "sending" ? reply.at : new Date() }))
    )
      return true;
    const verdicts = [
      button("Works", ["outcome", reply.id, "works"], ButtonStyle.Success),
      button("Still broken", ["outcome", reply.id, "broken"]),
    ];
    const components = reply.purpose === "shipped" ? rows(verdicts) : [];
    const messageId = await post(this.#server.rest, reply.threadId, `${reply.threadId}:${reply.key}`, {
      content: sentText,
      components,
    });
    await this.#move(reply, { state: "sent", messageId });
    return true;
  }

  /** An answer is no longer wanted once its question is gone or a team member has taken the thread. */
  async #overtaken({ postId, purpose, threadId }: Reply): Promise<boolean> {
    const { db } = this.#studio;
    if (!postId) return false;
    const [asked] = await db.select({ stage: posts.stage }).from(posts).where(eq(posts.id, postId));
    return !asked || asked.stage === "dismissed" || (purpose !== "notice" && (await teamSteppedIn(db, threadId)));
  }

  async #mustHold({ purpose, author }: Reply): Promise<boolean> {
    const { db, settings } = this.#studio;
    if (author === "team") return false;
    if (purpose === "walk-back" || settings.replies.hold === "for-approval") return true;
    if (settings.replies.hold === "never") return false;
    return (await db.select({ id: runs.id }).from(runs).where(isNull(runs.endedAt))).length === 0;
  }

  #silent(): boolean {
    return this.#hushed > 0 || pausedBy(this.#studio) !== undefined;
  }

  /** Only from the state that we last saw, since a reversal or a recall can drop a reply at any moment. */
  async #move(reply: Reply, change: Partial<Reply>): Promise<boolean> {
    const same = and(eq(replies.id, reply.id), eq(replies.state, reply.state));
    const moved = await this.#studio.db.update(replies).set(change).where(same).returning({ id: replies.id });
    Object.assign(reply, change);
    return moved.length > 0;
  }
}
