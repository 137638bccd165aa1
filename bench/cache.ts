import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { approvingReviewers, bash, byRole, editor, finish, turns } from "../demo/script/agents.ts";
import { shieldRecharger } from "../demo/script/game-fixes.ts";
import type { InputUsage } from "../demo/stand-ins/model/cache.ts";
import { memoryMeter } from "../src/model/meter.ts";
import { packagePath } from "../src/platform/package-path.ts";
import { Workshop } from "../src/workshop/workshop.ts";
import type { Figures } from "./figures.ts";
import { orderFor, withProject } from "./project.ts";

const { test, edits, writeUp, summary, report } = shieldRecharger;
const reading = ["README.md", "docs/ship.md", "src/shields.js", "src/ship.js", "test/ship.test.js", "package.json"];
const fifteenTurns = turns(
  bash("git ls-files"),
  bash("grep -rn -i shield src test docs"),
  ...reading.map((path) => editor({ command: "view", path })),
  editor({ command: "create", path: test.path, file_text: test.content }),
  bash(`node --test ${test.path}`),
  editor(...edits.map((edit) => ({ command: "str_replace", path: edit.path, old_str: edit.old, new_str: edit.new }))),
  bash(`node --test ${test.path}`),
  bash("node --test"),
  bash("git diff"),
  finish({ outcome: "done", ...writeUp }),
);

/** A 15-turn fix of the sample game, starting with an empty cache. */
export function cache(): Promise<Figures> {
  const fill = (repo: string): void => cpSync(packagePath("demo/game"), repo, { recursive: true });
  const script = byRole({ write: fifteenTurns, ...approvingReviewers });
  return withProject({ fill, project: { test: "node --test" }, script }, async ({ api, base, ...parts }) => {
    let writers: InputUsage | undefined;
    api.script = (request) => {
      if (request.role !== "write") writers ??= { ...api.usage };
      return script(request);
    };
    const workshop = new Workshop(parts);
    const result = await workshop
      .carryOut({ task: "fix", base, fix: orderFor(summary, report.body) }, { meter: memoryMeter(5) })
      .finally(() => workshop.close());
    const proven = result.type === "attempt" && result.attempt.outcome === "proven";
    assert.ok(proven && writers, `The fix was not proven and reviewed: ${JSON.stringify(result)}`);
    assert.equal(api.requests.filter(({ role }) => role === "write").length, 15);
    return { cacheReadShare: readShare(writers), cacheReadShareWithReviews: readShare(api.usage) };
  });
}

function readShare({ input, cacheRead, cacheWrite }: InputUsage): number {
  return cacheRead / (input + cacheRead + cacheWrite);
}
