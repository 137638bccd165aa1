CREATE TABLE "cards" (
	"key" text PRIMARY KEY NOT NULL,
	"channelId" text NOT NULL,
	"discordId" text,
	"shown" text DEFAULT '' NOT NULL,
	"gist" text DEFAULT '' NOT NULL,
	"at" timestamp with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "facts" (
	"id" serial PRIMARY KEY NOT NULL,
	"ticketId" integer NOT NULL,
	"key" text NOT NULL,
	"fact" jsonb NOT NULL,
	"at" timestamp with time zone DEFAULT now() NOT NULL,
	CONSTRAINT "facts_ticketId_key_unique" UNIQUE("ticketId","key")
);
--> statement-breakpoint
CREATE TABLE "findings" (
	"fingerprint" text PRIMARY KEY NOT NULL,
	"runId" text NOT NULL,
	"iteration" integer NOT NULL,
	"finding" jsonb NOT NULL,
	"rating" jsonb,
	"issue" jsonb,
	"at" timestamp with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "flags" (
	"id" serial PRIMARY KEY NOT NULL,
	"postId" text NOT NULL,
	"revision" text NOT NULL,
	"authorId" text NOT NULL,
	"move" text NOT NULL,
	"reason" text NOT NULL,
	"ruling" text,
	"ruledBy" text,
	"at" timestamp with time zone DEFAULT now() NOT NULL,
	CONSTRAINT "flags_postId_revision_unique" UNIQUE("postId","revision")
);
--> statement-breakpoint
CREATE TABLE "jobs" (
	"id" text PRIMARY KEY NOT NULL,
	"ticketId" integer NOT NULL,
	"runId" text NOT NULL,
	"order" jsonb NOT NULL,
	"state" text DEFAULT 'queued' NOT NULL,
	"lease" text,
	"heartbeatAt" timestamp with time zone,
	"result" jsonb,
	"createdAt" timestamp with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "marks" (
	"name" text PRIMARY KEY NOT NULL,
	"value" text NOT NULL
);
--> statement-breakpoint
CREATE TABLE "notes" (
	"id" text PRIMARY KEY NOT NULL,
	"channelId" text NOT NULL,
	"topic" text NOT NULL,
	"authorId" text NOT NULL,
	"handle" text NOT NULL,
	"text" text NOT NULL,
	"revision" text NOT NULL,
	"postedAt" timestamp with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "players" (
	"id" text PRIMARY KEY NOT NULL,
	"handle" text,
	"forgottenAt" timestamp with time zone
);
--> statement-breakpoint
CREATE TABLE "posts" (
	"id" text PRIMARY KEY NOT NULL,
	"threadId" text NOT NULL,
	"authorId" text NOT NULL,
	"text" text NOT NULL,
	"images" jsonb DEFAULT '[]'::jsonb NOT NULL,
	"unread" jsonb DEFAULT '[]'::jsonb NOT NULL,
	"revision" text NOT NULL,
	"repliesTo" text,
	"stage" text NOT NULL,
	"searchWords" text DEFAULT '' NOT NULL,
	"postedAt" timestamp with time zone NOT NULL,
	"storedAt" timestamp with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "replies" (
	"id" serial PRIMARY KEY NOT NULL,
	"key" text NOT NULL,
	"threadId" text NOT NULL,
	"ticketId" integer,
	"playerId" text NOT NULL,
	"draft" text NOT NULL,
	"author" text NOT NULL,
	"postId" text,
	"evidence" text DEFAULT '' NOT NULL,
	"basis" integer,
	"purpose" text NOT NULL,
	"state" text NOT NULL,
	"finding" text,
	"topic" text,
	"sentText" text,
	"messageId" text,
	"at" timestamp with time zone DEFAULT now() NOT NULL,
	CONSTRAINT "replies_key_unique" UNIQUE("key")
);
--> statement-breakpoint
CREATE TABLE "runs" (
	"id" text PRIMARY KEY NOT NULL,
	"kind" text NOT NULL,
	"startedBy" text NOT NULL,
	"deadline" timestamp with time zone NOT NULL,
	"budget" double precision NOT NULL,
	"ending" jsonb,
	"startedAt" timestamp with time zone DEFAULT now() NOT NULL,
	"endedAt" timestamp with time zone
);
--> statement-breakpoint
CREATE TABLE "spend" (
	"id" serial PRIMARY KEY NOT NULL,
	"role" text NOT NULL,
	"ticketId" integer,
	"runId" text,
	"authorId" text,
	"usd" double precision NOT NULL,
	"settled" boolean DEFAULT false NOT NULL,
	"at" timestamp with time zone DEFAULT now() NOT NULL
);
--> statement-breakpoint
CREATE TABLE "threads" (
	"id" text PRIMARY KEY NOT NULL,
	"forum" text NOT NULL,
	"ownerId" text NOT NULL,
	"hint" text DEFAULT '' NOT NULL,
	"backlog" boolean DEFAULT false NOT NULL,
	"deleted" boolean DEFAULT false NOT NULL,
	"createdAt" timestamp with time zone NOT NULL
);
--> statement-breakpoint
CREATE TABLE "tickets" (
	"id" serial PRIMARY KEY NOT NULL,
	"kind" text NOT NULL,
	"threadId" text NOT NULL,
	"nth" integer NOT NULL,
	"reporterId" text NOT NULL,
	"settledThrough" integer DEFAULT 0 NOT NULL,
	"createdAt" timestamp with time zone DEFAULT now() NOT NULL,
	CONSTRAINT "tickets_threadId_nth_unique" UNIQUE("threadId","nth")
);
--> statement-breakpoint
CREATE TABLE "unrelated_notes" (
	"ticketId" integer NOT NULL,
	"noteId" text NOT NULL,
	"revision" text NOT NULL,
	CONSTRAINT "unrelated_notes_ticketId_noteId_revision_pk" PRIMARY KEY("ticketId","noteId","revision")
);
--> statement-breakpoint
CREATE INDEX "jobs_state_index" ON "jobs" USING btree ("state");--> statement-breakpoint
CREATE INDEX "jobs_ticketId_index" ON "jobs" USING btree ("ticketId");--> statement-breakpoint
CREATE INDEX "notes_channelId_index" ON "notes" USING btree ("channelId");--> statement-breakpoint
CREATE INDEX "notes_search" ON "notes" USING gin (to_tsvector('english', topic || ' ' || text));--> statement-breakpoint
CREATE INDEX "posts_threadId_index" ON "posts" USING btree ("threadId");--> statement-breakpoint
CREATE INDEX "posts_authorId_index" ON "posts" USING btree ("authorId");--> statement-breakpoint
CREATE INDEX "posts_stage_index" ON "posts" USING btree ("stage") WHERE stage <> 'done';--> statement-breakpoint
CREATE INDEX "replies_threadId_index" ON "replies" USING btree ("threadId");--> statement-breakpoint
CREATE INDEX "replies_ticketId_index" ON "replies" USING btree ("ticketId");--> statement-breakpoint
CREATE INDEX "replies_state_index" ON "replies" USING btree ("state");--> statement-breakpoint
CREATE INDEX "replies_at_index" ON "replies" USING btree ("at");--> statement-breakpoint
CREATE INDEX "spend_at_index" ON "spend" USING btree ("at");--> statement-breakpoint
CREATE INDEX "spend_ticketId_index" ON "spend" USING btree ("ticketId");--> statement-breakpoint
CREATE INDEX "spend_runId_index" ON "spend" USING btree ("runId");--> statement-breakpoint
CREATE INDEX "spend_authorId_at_index" ON "spend" USING btree ("authorId","at");