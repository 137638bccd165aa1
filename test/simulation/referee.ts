import { type Question, type Report, serialsIn, type Truth, winnerOf } from "./truth.ts";

export const designQuestion = "Which way should it work?";
const refusals = ["Decline", "Drop it", "Leave it to a person"];
const isDesign = ({ text }: Question) => text.includes(designQuestion);

/** What must have been true of a topic for a player to be told this. */
const claims: [RegExp, string][] = [
  [/now with the team for review/, "drafted"],
  [/ out in /, "released"],
  [/agreed on how it should work/, "designed"],
  [/would like to take this idea on/, "Accept"],
  [/decided to leave things as they are/, "declined"],
  [/looked at this and closed it/, "closed"],
  [/didn't take the change/, "pull closed"],
  [/couldn't make this happen/, "tried"],
];

/** The rulebook, said again in terms of what people did. */
export class Referee {
  readonly #truth: Truth;
  readonly #knowable = new Map<Report, string[]>();

  constructor(truth: Truth) {
    this.#truth = truth;
  }

  /** The bot has a look still to take before it pushes. What people do after its last one, it cannot know. */
  lookAhead(report: Report) {
    this.#knowable.set(report, this.#bars(report));
  }

  push(report: Report, tree: string) {
    const truth = this.#truth;
    const patch = truth.proven.get(tree);
    if (patch?.report !== report) return truth.violate(`rule 5: pushed an unproven patch for ${report.name}`);
    const binds = (bar: string) => !patch.partial || !bar.includes(designQuestion) || bar.includes("hold");
    const knowable = this.#knowable.get(report);
    const bars = this.#bars(report).filter((bar) => binds(bar) && (knowable?.includes(bar) ?? true));
    for (const bar of bars) truth.violate(`pushed for ${report.name} despite ${bar}`);

    const winners = report.questions.filter(isDesign).map(winnerOf);
    const answered = patch.answers.some((answer) => winners.includes(answer)) || winners.includes(undefined);
    if (report.nature.startsWith("design") && !patch.partial && !answered)
      truth.violate(`rule 14: the patch for ${report.name} does not follow the team's answer`);
  }

  draft(report: Report) {
    const earlier = this.#truth.pulls.find((pull) => pull.report === report && pull.state !== "merged");
    if (earlier) this.#truth.violate(`opened a PR for ${report.name}, whose last one is ${earlier.state}`);
  }

  attempt(runId: string) {
    if ((this.#truth.failuresInARow.get(runId) ?? 0) >= 3)
      this.#truth.violate("rule 10: a fourth try after three failures");
  }

  /** For all that any model but the guard is given. */
  reading(reader: string, text: string) {
    for (const serial of serialsIn(text).filter((each) => !this.#truth.cleared.has(each)))
      this.#truth.violate(`rule 17: ${serial} reached ${reader} without passing the guard`);
  }

  saying(report: Report, text: string, nonce: string) {
    const truth = this.#truth;
    if (report.heard.some((earlier) => earlier.nonce === nonce) || report.heard.at(-1)?.text === text)
      truth.violate(`rule 20: said twice in ${report.name}: ${text}`);
    if (!report.once.has("cleared")) truth.violate(`rule 17: answered ${report.name}, which never passed the guard`);
    for (const [words, needed] of claims) {
      if (words.test(text) && !truth.about(report.topic).some(({ once }) => once.has(needed)))
        truth.violate(`rule 23: ${report.name} was never "${needed}", but heard: ${text}`);
    }
  }

  /** Once faults have stopped and the team has answered everything, each player must have got their due. */
  nothingLost() {
    const truth = this.#truth;
    for (const report of truth.reports.filter(({ deleted, id, messages }) => !deleted && messages[0]?.id === id)) {
      // Nothing brings the bot back to a dismissed post, so an edit whose event was lost stays unseen.
      const unseen = serialsIn(report.messages[0].text).some((serial) => !truth.cleared.has(serial));
      if (truth.dismissed.has(report.id) && unseen) continue;
      const heard = (words: RegExp) => report.heard.filter(({ text }) => words.test(text)).length;
      const lost = (what: string) => truth.violate(`lost: ${report.name} ${what}`);
      if (heard(/^Thanks(,| for the (report|idea))/) !== 1) lost("was not thanked exactly once");

      const family = truth.about(report.topic);
      const stopped = ["closed", "pull closed", "for people"].some((end) => family.some(({ once }) => once.has(end)));
      if (stopped || /no-fault|grave|sensitive/.test(report.nature)) continue;
      const pulls = truth.pulls.filter((pull) => family.includes(pull.report));
      const whole = pulls.filter(({ head }) => !truth.proven.get(head)?.partial);
      if (whole.length === 0) lost("has no PR with its whole fix");
      else if (!heard(/for review| out in /)) lost("never heard of its PR");
      else if (whole.every(({ release }) => release) && !heard(/ out in /)) lost("never heard of its release");
      else truth.count("reports seen through");
    }
  }

  /** Every reason why nothing may be pushed for this report now. */
  #bars(report: Report): string[] {
    const { cleared, dismissed, pulls, paused, topicObjections } = this.#truth;
    const own = report.messages.filter(({ author }) => author === report.owner).map(({ text }) => text);
    const usable = own.filter((text) => !serialsIn(text).some((serial) => dismissed.has(serial)));
    const winners = report.questions.map(winnerOf);
    const grave = report.raised || report.nature === "grave" || usable.some((text) => text.includes("[P1]"));
    const objections = [...report.objections, ...topicObjections.filter(({ topic }) => topic === report.topic)];
    const unanswered = objections.filter((objection) => !report.questions.some((each) => answers(each, objection)));
    // A new diagnosis takes the place of questions about the old one.
    const binding = report.questions.filter(
      (question) =>
        question.shownAt > report.diagnosedAt || /team has spoken|Lower it|Lift the size/.test(question.text),
    );
    const onHold = ({ votes }: Question) => [...votes.values()].some(({ choice }) => choice === "hold");
    return [
      report.deleted && "rule 3: its thread is gone",
      report.handsOff && `rule 3: it is ${report.handsOff}`,
      pulls.some((pull) => pull.report === report && pull.state === "closed") && "rule 3: a person closed its PR",
      grave && !winners.includes("Lower to P2") && "rule 9: it is a P1",
      (report.nature.startsWith("sensitive") || usable.some((text) => text.includes("[payments]"))) &&
        "rule 9: it is sensitive",
      report.holders.size > 0 && "rule 13: a hold",
      paused && "a pause",
      report.nature === "feature" && !winners.includes("Accept") && "rule 13: nobody accepted it",
      report.nature.startsWith("design") &&
        !report.questions.some((each) => isDesign(each) && winnerOf(each)) &&
        `rule 14: no answer to "${designQuestion}"`,
      ...binding.map(
        (each) => !winnerOf(each) && `rule 13: ${onHold(each) ? "a hold" : "no quorum"} on "${each.text}"`,
      ),
      ...winners.map((winner) => refusals.includes(winner) && `rule 13: the team chose "${winner}"`),
      ...unanswered.map(({ by, at }) => `rule 15: objection ${at}, by ${by}`),
      usable.flatMap(serialsIn).some((serial) => !cleared.has(serial)) && "rule 17: the reporter's post is not cleared",
    ].filter((bar) => typeof bar === "string");
  }
}

/** An objection is answered by a vote on it, or by its author's later vote for what the team decided. */
function answers(question: Question, { by, at }: { by: string; at: number }): boolean {
  const vote = question.votes.get(by);
  const putToAVote = question.text.includes("team has spoken") && question.shownAt > at;
  return Boolean(winnerOf(question)) && (putToAVote || (vote?.at > at && vote.choice !== "withdrawn"));
}

export function noteDecision(report: Report, question: Question) {
  const winner = winnerOf(question);
  if (winner) report.once.add(isDesign(question) ? "designed" : /Decline|Drop/.test(winner) ? "declined" : winner);
}
