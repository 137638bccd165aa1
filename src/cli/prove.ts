import { createReadStream } from "node:fs";
import { buffer } from "node:stream/consumers";
import { interruption } from "../platform/interruption.ts";
import { count } from "../platform/text.ts";
import { messageOf, UserError } from "../platform/user-error.ts";
import { Checkouts } from "../proof/checkouts.ts";
import { type Proof, prove } from "../proof/prove.ts";
import { maxPatchBytes } from "../sandbox/take-patch.ts";
import { openLocalRepo } from "./local-repo.ts";

interface Options {
  repo: string;
  patch: string;
  config?: string;
  feature?: boolean;
  json?: boolean;
}

export default async function proveCommand(options: Options): Promise<number> {
  const patch = await readPatch(options.patch);
  const { repository, settings, base } = await openLocalRepo(options);
  const checkouts = new Checkouts(repository, settings);
  const proof = await prove(checkouts, {
    base,
    patch,
    kind: options.feature ? "feature" : "bug",
    signal: interruption(),
    progress: (line: string): void => console.error(`${line}…`),
  });
  console.log(options.json ? JSON.stringify(proof, null, 2) : describe(proof));
  await checkouts.sweep();
  return proof.outcome === "proven" ? 0 : 1;
}

/** As bytes, since the project's files need not be UTF-8. One byte past the limit is enough for a refusal. */
async function readPatch(file: string): Promise<Buffer> {
  try {
    return await buffer(createReadStream(file, { end: maxPatchBytes }));
  } catch (error) {
    throw new UserError(`Cannot read the patch: ${messageOf(error)}. Pass a file made with \`git diff\` to --patch.`);
  }
}

function describe({ outcome, detail, base, tree, size, red, green, redCheckedByReport }: Proof): string {
  const lines = [`${outcome}: ${detail}`, "", `Base   ${base}`];
  if (tree) {
    const code = `${size.lines} of ${size.cap.lines} lines in ${size.files} of ${count(size.cap.files, "file")}`;
    lines.push(`Size   ${code}; tests: ${size.testLines} of ${size.cap.testLines} lines`);
  }
  if (red) lines.push(`Before ${red.command} (exit code ${red.exitCode})`);
  for (const run of green) lines.push(`After  ${run.command} (exit code ${run.exitCode})`);
  const failed = green.find(({ exitCode }) => exitCode !== 0) ?? red;
  if (failed?.exitCode) {
    const ending = failed.output.trimEnd().split("\n").slice(-40).join("\n");
    lines.push("", `The end of the output ${failed === red ? "before" : "after"} the change:`, ending);
  }
  if (outcome === "proven" && !redCheckedByReport) {
    lines.push(
      "",
      "No JUnit report vouches for that failure. Check that it is a failing test, not one that cannot load.",
    );
  }
  // Paths and output come from the patch, and must not drive the terminal.
  return lines.join("\n").replace(/[^\P{Cc}\n\t]/gu, "");
}
