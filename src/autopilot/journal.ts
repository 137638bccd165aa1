import type { Exploration } from "../explore/explore.ts";
import type { Run } from "../runs/runs.ts";
import type { Marks } from "../store/marks.ts";

/** The run's totals at the end of an iteration. */
export interface Heartbeat {
  at: string;
  bugs: number;
  issues: number;
  pulls: number;
  failuresInARow: number;
  spent: number;
}

export interface Iteration {
  number: number;
  startedAt: string;
  baseline?: { commit: string; green: boolean };
  explored?: Pick<Exploration, "unconfirmed" | "flagged" | "cutShort"> & { newPages: number };
  heartbeat?: Heartbeat;
  /** The run ended in it, so the closing digest reports it. */
  final?: true;
}

/** What a run must remember across a crash that neither tickets nor findings hold. */
export interface Journal {
  runId: string;
  iterations: Iteration[];
  /** The commits of its notes that it set out to push. */
  commits: string[];
}

/** There is one run at a time, so one mark serves them all. */
const mark = "autopilot";

export function readJournal(marks: Marks, run: Run): Journal {
  const stored: Journal | null = JSON.parse(marks.get(mark) ?? "null");
  return stored?.runId === run.id ? stored : { runId: run.id, iterations: [], commits: [] };
}

export function saveJournal(marks: Marks, journal: Journal): Promise<void> {
  return marks.set(mark, JSON.stringify(journal));
}

/** The iteration that has no digest of its own. */
export function openIteration({ iterations }: Journal): Iteration | undefined {
  return iterations.find(({ heartbeat, final }) => !heartbeat || final);
}
