import { sql } from "drizzle-orm";
import {
  boolean,
  doublePrecision,
  index,
  integer,
  jsonb,
  pgTable,
  primaryKey,
  serial,
  text,
  timestamp,
  unique,
} from "drizzle-orm/pg-core";
import type { Role } from "../config/settings.ts";
import type { Finding } from "../explore/finding.ts";
import type { Fact } from "../tickets/facts.ts";
import type { Image, Kind, Severity } from "../workshop/contract.ts";

const moment = { withTimezone: true } as const;

export type Forum = "bugs" | "features" | "questions";

/** A forum thread, a GitHub issue (`issue-N`) or a pull request's conversation (`pull-N`). */
export const threads = pgTable("threads", {
  id: text().primaryKey(),
  forum: text().$type<Forum | "issue" | "pull">().notNull(),
  ownerId: text().notNull(),
  /** Changes whenever a listing shows that the thread did, so an unchanged thread costs no request. */
  hint: text().notNull().default(""),
  /** It was there before the bot's first start, and nobody has asked the bot to take on its old posts. */
  backlog: boolean().notNull().default(false),
  deleted: boolean().notNull().default(false),
  createdAt: timestamp(moment).notNull(),
});

/** The one place that holds a player's handle. Nothing posted before `forgottenAt` is stored again. */
export const players = pgTable("players", { id: text().primaryKey(), handle: text(), forgottenAt: timestamp(moment) });

/** `unscreened` and `flagged` text reaches no model but the guard. An `aside` is a bystander's, and about no ticket. */
export type PostStage = "unscreened" | "flagged" | "dismissed" | "to-triage" | "to-answer" | "done" | "aside";

/** Text from outside. A thread's opening post has the thread's id and carries its title. */
export const posts = pgTable(
  "posts",
  {
    id: text().primaryKey(),
    threadId: text().notNull(),
    authorId: text().notNull(),
    text: text().notNull(),
    images: jsonb().$type<Image[]>().notNull().default([]),
    /** Why each attachment that could not be read was left out. */
    unread: jsonb().$type<("too-large" | "unreadable")[]>().notNull().default([]),
    /** A hash of what the author wrote. An edit changes it. */
    revision: text().notNull(),
    /** The author of the message that this one replies to. */
    repliesTo: text(),
    stage: text().$type<PostStage>().notNull(),
    /** From triage, for a post that asks a question. */
    searchWords: text().notNull().default(""),
    postedAt: timestamp(moment).notNull(),
    storedAt: timestamp(moment).notNull().defaultNow(),
  },
  (table) => [
    index().on(table.threadId),
    index().on(table.authorId),
    index().on(table.stage).where(sql`stage <> 'done'`),
  ],
);

/** One row for each revision that the guard flagged, and what the team made of it. */
export const flags = pgTable(
  "flags",
  {
    id: serial().primaryKey(),
    postId: text().notNull(),
    revision: text().notNull(),
    authorId: text().notNull(),
    move: text().notNull(),
    reason: text().notNull(),
    ruling: text().$type<"released" | "dismissed">(),
    ruledBy: text(),
    at: timestamp(moment).notNull().defaultNow(),
  },
  (table) => [unique().on(table.postId, table.revision)],
);

export const tickets = pgTable(
  "tickets",
  {
    id: serial().primaryKey(),
    kind: text().$type<Kind>().notNull(),
    threadId: text().notNull(),
    /** 1 for a thread's first ticket. One post can hold several bugs. */
    nth: integer().notNull(),
    reporterId: text().notNull(),
    /** The last fact whose messages, tags and labels have all been seen to. */
    settledThrough: integer().notNull().default(0),
    createdAt: timestamp(moment).notNull().defaultNow(),
  },
  (table) => [unique().on(table.threadId, table.nth)],
);

/** All that is known about a ticket, in order. The key makes recording a fact safe to repeat. */
export const facts = pgTable(
  "facts",
  {
    id: serial().primaryKey(),
    ticketId: integer().notNull(),
    key: text().notNull(),
    fact: jsonb().$type<Fact>().notNull(),
    at: timestamp(moment).notNull().defaultNow(),
  },
  (table) => [unique().on(table.ticketId, table.key)],
);

export type ReplyState = "unchecked" | "blocked" | "held" | "cleared" | "sending" | "sent" | "dropped" | "recalled";

/** The outbox: every message meant for a player. */
export const replies = pgTable(
  "replies",
  {
    id: serial().primaryKey(),
    key: text().notNull().unique(),
    threadId: text().notNull(),
    ticketId: integer(),
    playerId: text().notNull(),
    /** With `{player}` where the handle goes. */
    draft: text().notNull(),
    author: text().$type<"template" | "model" | "team">().notNull(),
    /** The screened post that this answers. */
    postId: text(),
    /** What is known to be true, for the critic. */
    evidence: text().notNull().default(""),
    /** The id of the fact, such as a decision, that this message stands on. */
    basis: integer(),
    purpose: text().$type<"notice" | "shipped" | "walk-back" | "answer" | "refusal" | "gap">().notNull(),
    state: text().$type<ReplyState>().notNull(),
    finding: text(),
    /** What a question was about, for the team's list of gaps. */
    topic: text(),
    sentText: text(),
    messageId: text(),
    at: timestamp(moment).notNull().defaultNow(),
  },
  (table) => [index().on(table.threadId), index().on(table.ticketId), index().on(table.state), index().on(table.at)],
);

/** Messages and threads in the private channel. A row without a `discordId` is an intent. */
export const cards = pgTable("cards", {
  key: text().primaryKey(),
  channelId: text().notNull(),
  discordId: text(),
  /** A hash of what was last shown. */
  shown: text().notNull().default(""),
  /** A hash of the words that were being posted, by which the message is found again after a crash. */
  gist: text().notNull().default(""),
  at: timestamp(moment).notNull().defaultNow(),
});

/** What team members wrote in their own channels and in tickets' threads. */
export const notes = pgTable(
  "notes",
  {
    id: text().primaryKey(),
    channelId: text().notNull(),
    /** The thread's name, which may be all that says what the note is about. */
    topic: text().notNull(),
    authorId: text().notNull(),
    handle: text().notNull(),
    text: text().notNull(),
    revision: text().notNull(),
    postedAt: timestamp(moment).notNull(),
  },
  (table) => [
    index().on(table.channelId),
    index("notes_search").using("gin", sql`to_tsvector('english', topic || ' ' || text)`),
  ],
);

/** Notes that the model found to be about something else, so that it is not asked twice. */
export const unrelatedNotes = pgTable(
  "unrelated_notes",
  { ticketId: integer().notNull(), noteId: text().notNull(), revision: text().notNull() },
  (table) => [primaryKey({ columns: [table.ticketId, table.noteId, table.revision] })],
);

export const runs = pgTable("runs", {
  id: text().primaryKey(),
  kind: text().$type<"run" | "autopilot">().notNull(),
  startedBy: text().notNull(),
  deadline: timestamp(moment).notNull(),
  budget: doublePrecision().notNull(),
  /** Why it ended, or is ending. No model call is paid for after this is set. */
  ending: jsonb().$type<{ reason: "done" | "stopped" | "deadline" | "budget" | "halted"; detail: string }>(),
  startedAt: timestamp(moment).notNull().defaultNow(),
  /** Set once the summary is out. */
  endedAt: timestamp(moment),
});

/** What autopilot found, in any run. A row without an `issue` is an intent. */
export const findings = pgTable("findings", {
  fingerprint: text().primaryKey(),
  runId: text().notNull(),
  iteration: integer().notNull(),
  finding: jsonb().$type<Finding>().notNull(),
  rating: jsonb().$type<{ severity: Severity; forPeople: boolean }>(),
  issue: jsonb().$type<{ number: number; url: string }>(),
  at: timestamp(moment).notNull().defaultNow(),
});

export const jobs = pgTable(
  "jobs",
  {
    id: text().primaryKey(),
    ticketId: integer().notNull(),
    runId: text().notNull(),
    order: jsonb().notNull(),
    state: text().$type<"queued" | "running" | "done" | "cancelled">().notNull().default("queued"),
    /** Names the runner's claim. A result under an older lease is ignored. */
    lease: text(),
    heartbeatAt: timestamp(moment),
    result: jsonb(),
    createdAt: timestamp(moment).notNull().defaultNow(),
  },
  (table) => [index().on(table.state), index().on(table.ticketId)],
);

/** One row a model call. It holds the worst case until the call ends, so that parallel calls cannot overspend. */
export const spend = pgTable(
  "spend",
  {
    id: serial().primaryKey(),
    role: text().$type<Role>().notNull(),
    ticketId: integer(),
    runId: text(),
    authorId: text(),
    usd: doublePrecision().notNull(),
    settled: boolean().notNull().default(false),
    at: timestamp(moment).notNull().defaultNow(),
  },
  (table) => [
    index().on(table.at),
    index().on(table.ticketId),
    index().on(table.runId),
    index().on(table.authorId, table.at),
  ],
);

/** Cursors and switches. */
export const marks = pgTable("marks", { name: text().primaryKey(), value: text().notNull() });
