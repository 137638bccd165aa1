import { secretValues } from "../config/secrets.ts";
import { discordLink } from "../discord/components.ts";
import { commitLine, inert } from "../github/inert.ts";
import { handleOf, screenedPosts } from "../intake/posts.ts";
import { clip, count, oneLine } from "../platform/text.ts";
import { spent } from "../spend/meter.ts";
import type { Studio } from "../studio/studio.ts";
import type { Ticket } from "../tickets/facts.ts";
import { issueNumberOf, labelOf } from "../tickets/names.ts";
import { playersOf } from "../tickets/plan.ts";
import { progressOf } from "../tickets/progress.ts";
import { receipt } from "../workshop/receipt.ts";
import type { Proven } from "../workshop/workshop.ts";
import { withoutQuotes } from "./quotes.ts";

/** The words of a PR and its commit. Whatever a model wrote is made inert, and a player's own sentences are left out. */
export async function describe(
  studio: Studio,
  ticket: Ticket,
  attempt: Proven,
  partial: boolean,
): Promise<{ title: string; commit: string; body: string }> {
  const { db, settings, secrets } = studio;
  const issue = issueNumberOf(ticket.threadId);
  const reports = issue === undefined ? (await screenedPosts(db, ticket.threadId)).map(({ text }) => text) : [];
  const own = (text: string): string =>
    secretValues(secrets).reduce((rest, secret) => rest.replaceAll(secret, "[secret]"), withoutQuotes(text, reports));
  const prose = (text: string): string => inert(clip(own(text), 3000));
  const { writeUp, risk } = attempt;
  const title = commitLine(oneLine(own(writeUp.title), 72));

  const handle = await handleOf(db, ticket.reporterId);
  const others = playersOf(ticket).size - 1;
  const source =
    issue === undefined
      ? `Reported by ${handle ? inert(handle) : "a player"} in [this thread](${discordLink(settings.discord?.guild ?? "", ticket.threadId)})${others > 0 ? `, and by ${count(others, "other player")}` : ""}.`
      : `${partial ? "Part of" : "Closes"} #${issue}.`;
  const decisions = progressOf(ticket)
    .decisions.filter(({ option, call }) => option.effect !== "keep" && call.reason !== "severity")
    .map(
      ({ question, option, fact }) =>
        `- ${prose(question)} **${prose(option.label)}** (${fact.by.map(({ handle: name }) => inert(name)).join(", ")}, ${fact.at.toISOString().slice(0, 10)})`,
    );
  const reviews = attempt.reviews.map((review) => ({ ...review, remarks: own(review.remarks) }));
  const body = [
    `${labelOf(ticket)}. ${source}${partial ? " This is only the part that needs no decision." : ""}`,
    `## ${ticket.kind === "bug" ? "What the player saw" : "What players asked for"}\n\n${prose(writeUp.symptom)}`,
    `## ${ticket.kind === "bug" ? "Root cause" : "What was missing"}\n\n${prose(writeUp.cause)}`,
    `## The change\n\n${prose(writeUp.change)}`,
    decisions.length > 0 ? `## Decisions\n\n${decisions.join("\n")}` : "",
    `## Risk\n\n**${risk.verdict}.** ${prose(risk.reason)}`,
    receipt(
      { ...attempt, reviews, risk: { ...risk, reason: own(risk.reason) } },
      await spent(db, { ticketId: ticket.id }),
    ),
  ];
  return {
    title,
    commit: `${title}\n\n${commitLine(oneLine(own(writeUp.cause), 600))}\n`,
    body: body.filter(Boolean).join("\n\n"),
  };
}
