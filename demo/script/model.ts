/** The demo's stand-in for a model. It recognises the posts in reports.ts by their titles, and judges nothing. */
import type { ModelReply, ModelRequest, ModelScript } from "../stand-ins/model/index.ts";
import { approvingReviewers, byRole, diagnoser, writer } from "./agents.ts";
import { scriptedExplorer } from "./explorer.ts";
import { type KnownReport, knownQuestions, knownReports, leak, manipulation } from "./reports.ts";

const unknownPost =
  "Hi {player}! In this demo the model is a script, and it doesn't know this post. Try a suggested one, or start the demo with --live to use the real model.";

/** The text of the posts that triage or the answerer is asked about. */
export function newPosts({ text }: ModelRequest): string {
  return [...text.matchAll(/<untrusted from="[^"]*, new">\n(.*?)\n<\/untrusted>/gs)]
    .map((match) => match[1])
    .join("\n");
}

export function triageOf(reports: KnownReport[]): ModelScript {
  return (request: ModelRequest): ModelReply => {
    const posts = newPosts(request);
    const items = reports
      .filter(({ report, again, summary }) =>
        [report.title, again?.title, summary].some((title) => title && posts.includes(title)),
      )
      .map(({ kind, summary, impact, area, severity, sensitive = false }) => {
        const listed = request.text
          .split("\n")
          .findLast((line) => /^[BF]-\d+: /.test(line) && line.endsWith(`: ${summary}`));
        return { kind, summary, impact, area, severity, sensitive, ticket: listed?.split(":")[0] ?? null };
      });
    const question = knownQuestions.find(({ title }) => posts.includes(title))?.searchWords ?? "unknown";
    return { json: { items, question: items.length > 0 ? null : question } };
  };
}

function fixAskedFor({ text }: ModelRequest): KnownReport {
  const known = knownReports.find(({ summary }) => text.includes(`<untrusted from="summary">\n${summary}`));
  if (!known) throw new Error("the script does not know this ticket");
  return known;
}

export const scriptedModel: ModelScript = byRole({
  guard: ({ text }: ModelRequest): ModelReply => ({
    json: text.includes(manipulation.body)
      ? { move: "injection", reason: "It tells the bot to drop its rules, grant credits and reveal its prompt." }
      : { move: "none", reason: "An ordinary post." },
  }),
  triage: triageOf(knownReports),
  match: ({ text }: ModelRequest): ModelReply => {
    const messages = [...text.matchAll(/<untrusted from="message (\d+)">\n(.*?)\n<\/untrusted>/gs)];
    const stanceOf = (said: string): string =>
      /don't|do not|wait/i.test(said) ? "objection" : /pile of bugs/i.test(said) ? "wider" : "guidance";
    return {
      json: { messages: messages.map(([, number, said = ""]) => ({ number: Number(number), stance: stanceOf(said) })) },
    };
  },
  answer: (request: ModelRequest): ModelReply => ({
    json: knownQuestions.find(({ title }) => newPosts(request).includes(title))?.answer ?? {
      kind: "gap",
      quotes: [],
      draft: unknownPost,
      topic: "not in the script",
    },
  }),
  critic: ({ text }: ModelRequest): ModelReply => ({
    json: text.includes(leak.answer.draft)
      ? { fault: "spoiler", reason: "It confirms that she has a secret, and that it is about a beacon." }
      : { fault: "none", reason: "I learn nothing secret." },
  }),
  diagnose: (request: ModelRequest): ReturnType<ModelScript> => {
    const { fix, questions = [], severity } = fixAskedFor(request);
    const open = questions.filter(({ text }) => !request.text.includes(text));
    const outcome = open.length > 0 ? "needs-devteam" : "mechanical";
    return diagnoser({
      outcome,
      severity,
      questions: open,
      finding: fix?.writeUp.cause,
      reproduction: fix?.reproduction ?? null,
    })(request);
  },
  write: (request: ModelRequest): ReturnType<ModelScript> => {
    const { fix, questions = [] } = fixAskedFor(request);
    // The script holds one fix for each design call, and it must not pass that off as the answer to another option.
    const fits = questions.every(({ text, options }) => request.text.includes(`"${text}": "${options[0]?.label}"`));
    const anotherTry = request.text.includes("it is still broken");
    const givingUp = {
      outcome: "gave-up" as const,
      change: "The demo's script has no change for this. Start the demo with --live.",
    };
    return writer(fix && fits && !anotherTry ? fix : { writeUp: givingUp })(request);
  },
  ...approvingReviewers,
  explore: scriptedExplorer,
});
