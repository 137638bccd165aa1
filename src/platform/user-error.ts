/** A mistake that the person can mend. Its message names the cause and the next step, and is shown without a stack. */
export class UserError extends Error {}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
