import type { Sandbox } from "./sandbox.ts";

export const maxPatchBytes = 4 * 1024 * 1024;

// Plumbing commands and a spare index: the model's commits, staging and diff settings make no difference.
const script = `
exec 3>&2 2>/dev/null
index=$(mktemp) && cp -p .git/index "$index" && export GIT_INDEX_FILE="$index" || exit
git add --all --ignore-errors
git diff-index --cached --patch --binary --find-renames "$BUGBOT_BASE" -- 2>&3`;

/** Every change against the base commit. It is made inside the sandbox, so it is untrusted like all else from there. */
export async function takePatch(sandbox: Sandbox): Promise<string> {
  // A patch that was cut is longer than the limit, so `measure` refuses it.
  const ran = await sandbox.run(script, { timeoutMs: 120_000, maxOutput: maxPatchBytes });
  if (ran.exitCode !== 0) throw new Error(`Git cannot read the checkout's changes. ${ran.output.slice(-500)}`.trim());
  return ran.output;
}
