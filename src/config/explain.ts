import { z } from "zod";
import { oneLine } from "../platform/text.ts";
import { settingsSchema } from "./settings.ts";
import { nearest } from "./spelling.ts";
import type { Problem } from "./yaml-file.ts";

type Shape = z.core.JSONSchema._JSONSchema;

/** Every section and setting, such as "limits.runTime". A * stands for a name that the owner chooses. */
export function settingNames(): string[] {
  const under = (shape: Shape | undefined, prefix: string): string[] => {
    if (typeof shape !== "object") return [];
    const named = Object.entries(shape.properties ?? {});
    return [
      ...named.flatMap(([key, inner]) => [prefix + key, ...under(inner, `${prefix}${key}.`)]),
      ...under(shape.additionalProperties, `${prefix}*.`),
    ];
  };
  return under(z.toJSONSchema(settingsSchema, { io: "input", unrepresentable: "any" }), "");
}

/** The schema's objections, in the owner's terms. */
export function explain(issues: z.core.$ZodIssue[]): Problem[] {
  const names = settingNames().map((name) => name.split("."));
  return issues.flatMap((issue): Problem[] => {
    const { path } = issue;
    if (issue.code === "unrecognized_keys") {
      return issue.keys.map((key) => ({
        path: [...path, key],
        text: `unknown setting "${oneLine([...path, key].join("."), 100)}". ${hint(names, path, key)}`,
      }));
    }
    const name = path.join(".") || "the file";
    if (issue.code !== "invalid_type") return [{ path, text: `${name}: ${issue.message}.` }];
    if (issue.input === undefined) return [{ path, text: `"${name}" is missing. Add it.` }];
    const section = ["object", "record"].includes(issue.expected);
    return [{ path, text: `${name}: ${section ? 'write "key: value" lines, indented under it' : issue.message}.` }];
  });
}

function hint(names: string[][], section: PropertyKey[], key: string): string {
  const siblings = names
    .filter((name) => name.length === section.length + 1)
    .filter((name) => section.every((part, at) => [part, "*"].includes(name[at] ?? "")))
    .map((name) => name.at(-1) ?? "");
  const meant = nearest(key, siblings);
  if (meant) return `Did you mean "${meant}"?`;
  const elsewhere = names.find((name) => name.at(-1) === key || name.join(".") === key);
  if (!elsewhere) return `The settings here are ${siblings.join(", ")}.`;
  const home = elsewhere.length > 1 ? `indented under "${elsewhere.slice(0, -1).join(".")}"` : "at the top level";
  return `"${elsewhere.at(-1)}" belongs ${home}.`;
}
