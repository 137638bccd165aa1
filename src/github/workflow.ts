import { parse } from "yaml";
import { z } from "zod";

const names = z.union([z.string().transform((name) => [name]), z.array(z.coerce.string())]);
const permissions = z.union([z.string(), z.record(z.string(), z.string())]).optional();

const trigger = z.object({
  types: names.optional(),
  workflows: names.optional(),
  branches: names.optional(),
  "branches-ignore": names.optional(),
  tags: names.optional(),
  "tags-ignore": names.optional(),
});
export type Trigger = z.output<typeof trigger>;

const job = z.looseObject({ if: z.coerce.string().optional(), uses: z.string().optional(), permissions });
export type Job = z.output<typeof job>;

const workflow = z.object({
  name: z.coerce.string().optional(),
  on: z.union([
    names.transform((events): Record<string, Trigger> => Object.fromEntries(events.map((event) => [event, {}]))),
    // A bare event is null, and `schedule` is a list. Neither has filters.
    z.record(
      z.string(),
      z.preprocess((value) => (value === null || Array.isArray(value) ? {} : value), trigger),
    ),
  ]),
  env: z.unknown().optional(),
  permissions,
  jobs: z.record(z.string(), job),
});
export type Workflow = z.output<typeof workflow> & { path: string };

/** The parts of an Actions workflow that bear on rule 11, or null if the file is not one. */
export function readWorkflow(file: { path: string; text: string }): Workflow | null {
  try {
    // The trip through JSON throws on an alias that contains itself.
    const document: unknown = JSON.parse(JSON.stringify(parse(file.text, { merge: true, logLevel: "error" })));
    return { ...workflow.parse(document), path: file.path };
  } catch {
    return null;
  }
}
