import type { Studio } from "../studio/studio.ts";
import type { Proven } from "../workshop/workshop.ts";

/** A proven patch stays with its job's result until its ticket is finished. */
export async function provenAttempt({ jobs }: Studio, job: string): Promise<Proven> {
  const result = await jobs.result(job);
  if (result?.type !== "attempt" || result.attempt.outcome !== "proven")
    throw new Error(`Job ${job} holds no proven patch.`);
  return result.attempt;
}
