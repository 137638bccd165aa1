import { isUtf8 } from "node:buffer";
import { clip } from "../platform/text.ts";
import type { Sandbox } from "./sandbox.ts";

export const maxPatchBytes = 4 * 1024 * 1024;

// Plumbing commands and a spare index: the model's commits, staging and diff settings make no difference.
// A command's output is read as UTF-8, so the patch travels as base64. One byte past the limit is enough for a refusal.
const script = `
exec 3>&2 2>/dev/null
index=$(mktemp) && cp -p .git/index "$index" && export GIT_INDEX_FILE="$index" || exit
git add --all --ignore-errors
git diff-index --cached --patch --binary --find-renames --output="$index.patch" "$BUGBOT_BASE" -- 2>&3 &&
  echo && head -c ${maxPatchBytes + 1} "$index.patch" | base64 -w 0`;

/** Every change against the base commit. It is made inside the sandbox, so it is untrusted like all else from there. */
export async function takePatch(sandbox: Sandbox): Promise<string> {
  const { exitCode, output } = await sandbox.run(script, { timeoutMs: 120_000, maxOutput: 3 * maxPatchBytes });
  if (exitCode !== 0) throw new Error(`Git cannot read the checkout's changes. ${output.slice(-500)}`.trim());
  const patch = Buffer.from(output.slice(output.lastIndexOf("\n") + 1), "base64");
  if (patch.length <= maxPatchBytes && !isUtf8(patch)) {
    throw new Error(
      `The change to ${firstNotInUtf8(patch)} is in or next to text that is not UTF-8, which a worker's patch cannot ` +
        "carry. Convert the file to UTF-8, or make this change by hand.",
    );
  }
  return patch.toString();
}

function firstNotInUtf8(patch: Buffer): string {
  const files = patch.toString("latin1").split(/^diff --git /m);
  const file = Buffer.from(files.find((each) => !isUtf8(Buffer.from(each, "latin1"))) ?? "", "latin1").toString();
  return JSON.stringify(clip(/ "?b\/(.*?)"?\n/.exec(file)?.[1] ?? "", 200));
}
