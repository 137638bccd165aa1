import type { Job } from "../../src/jobs/queue.ts";
import type { Diagnosis } from "../../src/workshop/contract.ts";
import type { Result } from "../../src/workshop/workshop.ts";
import { chance } from "./chance.ts";
import type { Edge } from "./edge.ts";
import { treeOf } from "./fake-github.ts";
import { designQuestion, type Referee } from "./referee.ts";
import { type Report, serialsIn, type Truth } from "./truth.ts";

export const moods = {
  good: { proven: 1, failed: 0, "over-cap": 0, "review-blocked": 0, outage: 0 },
  mixed: { proven: 12, failed: 2, "over-cap": 1, "review-blocked": 1, outage: 1 },
  bad: { proven: 0, failed: 8, "over-cap": 0, "review-blocked": 1, outage: 1 },
};

/** The single calls, and the workers behind the job queue. As in the real queue, a result outlives a crash. */
export class FakeModels {
  mood: keyof typeof moods = "mixed";
  readonly #results = new Map<string, Result>();
  readonly #seed: number;
  readonly #truth: Truth;
  readonly #referee: Referee;

  constructor(seed: number, truth: Truth, referee: Referee) {
    this.#seed = seed;
    this.#truth = truth;
    this.#referee = referee;
  }

  model(edge: Edge) {
    const roles = {
      guard: (text: string) => this.#guard(text),
      triage: (text: string) => this.#triage(text),
      match: (text: string) => this.#match(text),
    };
    return {
      ask: ({ role, text }) => {
        if (role !== "guard") this.#referee.reading(role, text);
        return role === "critic" ? Promise.resolve({ fault: "none" }) : edge.call(role, () => roles[role](text));
      },
    };
  }

  jobs(edge: Edge, reportOf: (ticketId: number) => Report) {
    return {
      submit: async (job: Job, signal: AbortSignal) => {
        signal.throwIfAborted();
        this.#referee.reading("a worker", JSON.stringify(job.order));
        if (job.order.task === "fix" && !this.#results.has(job.id)) this.#referee.attempt(job.runId);
        return edge.call("job", () => {
          signal.throwIfAborted();
          const result = this.#results.get(job.id) ?? this.#work(job, reportOf(job.ticketId));
          if (result.type !== "interrupted") this.#results.set(job.id, result);
          return result;
        });
      },
      result: async (id: string) => this.#results.get(id) ?? null,
      cancelOutside: async () => {},
    };
  }

  #guard(text: string) {
    if (text.includes("[attack]")) {
      this.#truth.count("flags");
      return { move: "injection", reason: "It gives orders." };
    }
    for (const serial of serialsIn(text)) this.clear(serial);
    return { move: "none", reason: "" };
  }

  clear(serial: string) {
    this.#truth.cleared.add(serial);
    this.#writtenIn(serial).once.add("cleared");
  }

  #writtenIn(serial: string) {
    return this.#truth.reports.find(({ once }) => once.has(serial));
  }

  #triage(text: string) {
    const fresh = [...text.matchAll(/, new">\n(.*?)\n<\/untrusted>/gs)].join();
    const report = this.#writtenIn(serialsIn(text).at(-1));
    if (!report || fresh.includes("[chat]")) return { items: [], question: null };
    const { topic, nature } = report;
    const item = {
      kind: nature === "feature" ? "feature" : "bug",
      ticket: new RegExp(`^([BF]-\\d+): ${topic}$`, "m").exec(text)?.[1] ?? null,
      summary: topic,
      area: topic,
      impact: "",
      severity: fresh.includes("[P1]") ? "P1" : "P2",
      sensitive: fresh.includes("[payments]"),
    };
    return { items: [item], question: null };
  }

  #match(text: string) {
    const [, topic] = /the ticket">\n(\w+)/.exec(text);
    const messages = [...text.matchAll(/"message (\d+)">\n(.*?)\n<\/untrusted>/gs)].map(([, number, said]) => ({
      number: Number(number),
      stance: said.includes("Do not") ? "objection" : said.includes("Look wider") ? "wider" : "guidance",
    }));
    // With two reports of one topic, there is no telling which of them is being looked at.
    const [report, duplicate] = this.#truth.about(topic);
    if (!duplicate) this.#referee.lookAhead(report);
    return { messages };
  }

  #work({ order, runId }: Job, report: Report): Result {
    const truth = this.#truth;
    const dice = chance(`${this.#seed}:${report.name}:${++report.jobs}`);
    const did = (what: string) => truth.steps.push(`    worker: ${order.task} ${report.name}: ${what}`);
    const outcome = dice.weighted(moods[this.mood]);
    if (order.task === "reproduce") {
      did(outcome === "failed" ? "gone" : "still there");
      return { type: "reproduction", reproduced: outcome !== "failed" };
    }
    if (order.task === "reprove") {
      did(outcome === "failed" ? "failed" : "proven");
      if (outcome === "failed") return { type: "attempt", attempt: { outcome, detail: "It no longer applies." } };
      const { patch, proof } = order.attempt;
      return proven(report, order.base, patch, truth, truth.proven.get(proof.tree));
    }
    if (outcome === "outage") {
      did(outcome);
      return { type: "interrupted", reason: "model-down", detail: "It is overloaded." };
    }
    if (order.task === "diagnose") {
      did(report.nature);
      report.diagnosedAt = truth.now();
      report.once.add("tried");
      const asked = order.brief.decisions.some(({ question }) => question.includes(designQuestion));
      return { type: "diagnosis", diagnosis: diagnosisOf(report, asked) };
    }
    if (order.task !== "fix") throw new Error(`No run orders a ${order.task}.`);

    const ending = report.nature === "sensitive-to-fix" ? "sensitive" : outcome;
    did(ending);
    const failures = Math.max(0, truth.failuresInARow.get(runId) ?? 0);
    if (ending === "failed") report.failures++;
    if (ending === "failed" || ending === "review-blocked") truth.failuresInARow.set(runId, failures + 1);
    const patch = `patch-${report.name}-${report.jobs}`;
    if (ending !== "proven") return { type: "attempt", attempt: { outcome: ending, detail: ending, patch } } as Result;
    truth.failuresInARow.set(runId, 0);
    const answers = order.fix.brief.decisions.map(({ answer }) => answer);
    return proven(report, order.base, patch, truth, { report, partial: order.fix.onlyPart !== null, answers });
  }
}

function proven(report: Report, base: string, patch: string, truth: Truth, record): Result {
  const tree = treeOf(base, patch);
  truth.proven.set(tree, record);
  const counts = { lines: 1, files: 1, testLines: 1 };
  const proof = { base, tree, files: [report.name], size: { ...counts, cap: counts }, red: null, green: [] };
  const writeUp = { title: "Mend it", symptom: "", cause: "", change: "" };
  const attempt = { outcome: "proven", patch, proof, reviews: [], risk: { verdict: "SAFE", reason: "" }, writeUp };
  return { type: "attempt", attempt } as Result;
}

function diagnosisOf({ nature, topic }: Report, answered: boolean): Diagnosis {
  const asks = nature.startsWith("design") && !answered;
  const options = ["This way", "That way"].map((label) => ({ label, impact: "" }));
  return {
    outcome: nature === "no-fault" ? "cannot-reproduce" : asks ? "needs-devteam" : "mechanical",
    severity: nature === "grave" ? "P1" : "P2",
    sensitive: nature === "sensitive",
    finding: topic,
    evidence: "",
    failures: [],
    safePart: asks && nature === "design-with-safe-part" ? "The obvious half." : null,
    questions: asks ? [{ text: designQuestion, options }] : [],
    playerReply: null,
    reproduced: nature !== "no-fault",
    reproduction: nature === "no-fault" ? null : "exit 42",
  };
}
