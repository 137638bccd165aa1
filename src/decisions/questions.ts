import { oneLine } from "../platform/text.ts";
import type { CallReason, Entry, Fact, Option, Ticket } from "../tickets/facts.ts";
import { reportOf } from "../tickets/facts.ts";
import { progressOf, unheardNotes } from "../tickets/progress.ts";
import type { Severity } from "../workshop/contract.ts";

type Asked = Extract<Fact, { type: "asked" }>;

const handOver: Option = {
  label: "Leave it to a person",
  impact: "Players wait until someone picks it up.",
  effect: "hand-over",
};
const drop: Option = {
  label: "Drop it",
  impact: "Nothing changes for players. I tell them kindly.",
  effect: "decline",
};
const liftCap: Option = {
  label: "Lift the cap",
  impact: "Players get the whole change. You review a bigger PR.",
  effect: "lift-cap",
};

function call(reason: CallReason, about: number, context: string, text: string, options: Option[]): Asked {
  return { type: "asked", reason, about, context, questions: [{ text, options }] };
}

/** The questions that a ticket's state puts to the team (rule 25): options with their player impact, and no advice. */
export function callAbout(ticket: Ticket, reason: CallReason, about: Entry): Asked {
  if (about.type === "diagnosed") {
    const { finding, failures, safePart, questions } = about.diagnosis;
    const found =
      failures.length > 1 ? [`I found ${failures.length} failures:`, ...failures.map((each) => `• ${each}`)] : [];
    return {
      type: "asked",
      reason,
      about: about.id,
      context: [
        `I reproduced this on today's code.${safePart ? " I will patch the part that needs no answer." : ""} ${finding}`,
        ...found,
      ].join("\n"),
      questions: questions
        .slice(0, 5)
        .map(({ text, options }) => ({ text, options: options.map((option) => ({ ...option, effect: "build" })) })),
    };
  }
  if (about.type === "attempted" && reason === "over-cap") {
    const smaller: Option = {
      label: "Find a smaller change",
      impact: "Players may get only part of it.",
      effect: "build",
    };
    return call(reason, about.id, about.detail, "The change is past the size cap. What now?", [
      liftCap,
      smaller,
      handOver,
      drop,
    ]);
  }
  if (about.type === "attempted") {
    const again: Option = { label: "Try again", impact: "Players wait for one more attempt.", effect: "build" };
    return call(reason, about.id, about.detail, "The reviewers blocked the change. What now?", [again, handOver, drop]);
  }
  if (about.type === "noted") {
    const progress = progressOf(ticket);
    const others = unheardNotes(progress, 0).filter((note) => note !== about && note.stance === "objection");
    const said = [about, ...others].map(({ by, text }) => `${by.handle} wrote: "${oneLine(text, 250)}"`);
    const stopped =
      progress.pull?.state === "open" ? "Its draft PR is marked as waiting." : "I pushed nothing. Any patch is kept.";
    return call(reason, about.id, [stopped, ...said].join("\n"), "The team has spoken on this topic. What now?", [
      { label: "Go ahead", impact: "Players get the change as it was planned.", effect: "keep" },
      { label: "Redo it with this input", impact: "Players wait for a new attempt.", effect: "build" },
      handOver,
      drop,
    ]);
  }
  return call(reason, about.id, reportOf(ticket).impact, "Do we build this?", [
    { label: "Accept", impact: "I build it in the next run, and tell those who asked.", effect: "build" },
    { ...drop, label: "Decline" },
  ]);
}

export function severityCall(asker: string, from: Severity, to: Severity): Asked {
  return call("severity", 0, `${asker} asks to lower this.`, `Lower it from ${from} to ${to}?`, [
    {
      label: `Lower to ${to}`,
      impact: to < "P2" ? "It stays with people." : "I may fix it unasked, and its PR describes it.",
      effect: to,
    },
    { label: `Keep ${from}`, impact: "It stays with people.", effect: "keep" },
  ]);
}

export function capCall(asker: string): Asked {
  return call("cap", 0, `${asker} asks to lift the size cap for this ticket.`, "Lift the size cap?", [
    liftCap,
    { label: "Keep the cap", impact: "Players get a small change, or I ask again.", effect: "keep" },
  ]);
}
