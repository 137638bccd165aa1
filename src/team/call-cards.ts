import { ButtonStyle } from "discord.js";
import { headline, plain } from "../dashboard/lines.ts";
import type { Call, OpenQuestion } from "../decisions/calls.ts";
import { standingVotes, type Team } from "../decisions/tally.ts";
import { takesOwnOptions } from "../decisions/voting.ts";
import { type Address, button, rows } from "../discord/components.ts";
import { literal } from "../discord/escape.ts";
import { clip, count, oneLine } from "../platform/text.ts";
import { type Ballot, type Choice, reportOf, type Ticket } from "../tickets/facts.ts";
import { labelOf } from "../tickets/names.ts";
import { playersOf } from "../tickets/plan.ts";
import { progressOf } from "../tickets/progress.ts";
import { isOpen } from "../tickets/status.ts";
import type { Message, PrivateChannel } from "./private-channel.ts";

export function questionKey({ call, question }: Ballot): string {
  return `call:${call}:${question}`;
}

/** Each design call is a thread under the private channel, with one message for each question. */
export async function showCalls(channel: PrivateChannel, ticket: Ticket, team: Team): Promise<void> {
  const { calls, openCalls } = progressOf(ticket);
  for (const call of calls) {
    const live = isOpen(ticket) && (call.decided || openCalls.includes(call));
    // A decided call keeps its buttons while the ticket is open, so that people can change their minds.
    const votable =
      live || call.questions.some(({ decision, options }) => options[decision?.option ?? -1]?.effect === "decline");
    const state = call.decided ? "🟢 **Decided.**" : live ? "🔴 **Decision needed.**" : "⚪ **No longer needed.**";
    const ping = call.asked.reason === "feature" || !live ? [] : team.members.slice(0, 25);
    const head = [`${state} ${headline(ticket)}`, ...background(ticket, call), ping.map((id) => `<@${id}>`).join(" ")];
    await channel.showThread(
      [`call:${call.asked.id}`, { content: head.join("\n").trim(), ping }],
      `${labelOf(ticket)} ${reportOf(ticket).summary}`,
      call.questions.map((question) => [
        questionKey(question.ballot),
        questionCard(ticket, call, question, team, votable),
      ]),
    );
  }
}

function background(ticket: Ticket, { asked }: Call): string[] {
  const lines = asked.context.split("\n").map((line) => plain(line, 400));
  const about = ticket.facts.find(({ id }) => id === asked.about);
  const askers = `${count(playersOf(ticket).size, "player")} asked for it.`;
  return [
    clip(lines.join("\n"), 1100),
    ...(about?.type === "noted" ? [about.link] : []),
    ...(asked.reason === "feature" ? [askers] : []),
  ];
}

function questionCard(ticket: Ticket, call: Call, question: OpenQuestion, team: Team, votable: boolean): Message {
  const { ballot, options, decision } = question;
  const votes = standingVotes(question.votes, team);
  const chose = (choice: Choice): string =>
    votes
      .filter((vote) => vote.choice === choice)
      .map(({ by }) => literal(by.handle))
      .join(", ");
  const letter = (index: number): string => String.fromCharCode(65 + index);
  const number = call.questions.length > 1 ? `${ballot.question + 1}. ` : "";
  const content = [
    `**${number}${plain(question.text, 200)}**`,
    decision
      ? `🟢 Decided: **${letter(decision.option)}**, by ${decision.by.map(({ handle }) => literal(handle)).join(" and ")}.`
      : standing(question, team),
    chose("hold") && `✋ On hold: ${chose("hold")}`,
    ...options.map(({ label, impact }, index) => {
      const voters = chose(index) && ` ← ${chose(index)}`;
      return `**${letter(index)}.** ${literal(oneLine(label, 200))}${impact && `: ${plain(impact, 160)}`}${voters}`;
    }),
  ];
  const at = (name: string, ...more: (string | number)[]): Address => [
    name,
    ticket.id,
    ballot.call,
    ballot.question,
    ballot.version,
    ...more,
  ];
  const choices = options.map(({ label }, index) =>
    button(
      `${letter(index)}. ${label}`,
      at("vote", index),
      decision?.option === index ? ButtonStyle.Success : ButtonStyle.Primary,
    ),
  );
  const others = [button("Hold", at("vote", "hold"), ButtonStyle.Danger), button("Withdraw", at("vote", "withdrawn"))];
  if (takesOwnOptions(call)) others.push(button("Something else…", at("own-option")));
  if (call.asked.reason === "design") others.push(button("Reword…", at("reword")));
  return { content: content.filter(Boolean).join("\n"), components: votable ? rows(choices, others) : [] };
}

function standing({ votes }: OpenQuestion, team: Team): string {
  const cast = standingVotes(votes, team);
  if (new Set(cast.map(({ choice }) => choice)).size > 1 || cast.some(({ choice }) => choice === "hold")) {
    return "🔴 No decision while a hold or a different vote stands.";
  }
  const silent = team.members.filter((id) => !cast.some(({ by }) => by.id === id)).slice(0, 10);
  return `🔴 ${cast.length} of ${count(team.quorum, "vote")}. Not heard from: ${silent.map((id) => `<@${id}>`).join(" ")}`;
}
