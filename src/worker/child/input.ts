/** A tool call that the model can mend. The message says how. */
export class ToolError extends Error {}

/** The built-in tools have no schema, so their input can be anything. */
export type Input = Record<string, unknown>;

export const outputLimit = 16_000;

export function textField(input: Input, name: string): string {
  const value = input[name];
  if (typeof value !== "string") throw new ToolError(`"${name}" must be a string. Call again with it.`);
  return value;
}
