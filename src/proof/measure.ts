import type { SettingsWith } from "../config/settings.ts";
import { clip, count } from "../platform/text.ts";
import { pathMatcher } from "../repository/globs.ts";
import type { Repository } from "../repository/repository.ts";
import { absent, BadPatch, type Change, type Patch, regularModes } from "../repository/trees.ts";
import { maxPatchBytes } from "../sandbox/take-patch.ts";
import type { Kind } from "../workshop/contract.ts";
import { protection } from "./protected-paths.ts";

interface Counts {
  /** Added plus removed, outside tests. */
  lines: number;
  files: number;
  testLines: number;
}

export interface Size extends Counts {
  cap: Counts;
}

export interface Refusal {
  outcome: "bad-patch" | "protected-path" | "over-cap" | "no-test";
  detail: string;
}

export interface Submission {
  base: string;
  patch: Patch;
  kind: Kind;
  capLifted?: boolean;
}

interface Facts {
  files: string[];
  size: Size;
}

/** The patch in its two halves. */
export interface Halves {
  tests: Change[];
  code: Change[];
}

export type Measurement = Facts &
  ({ refusal: Refusal; tree: string | null } | { refusal: null; tree: string; halves: Halves });

/** Rules 4 and 6. It judges the tree that git makes of the patch, never what the patch's text seems to say. */
export async function measure(
  repository: Repository,
  { project, limits }: SettingsWith<"project">,
  { base, patch, kind, capLifted }: Submission,
): Promise<Measurement> {
  const [lines, files] =
    kind === "feature" ? [limits.featureLines, limits.featureFiles] : [limits.fixLines, limits.fixFiles];
  const cap = { lines, files, testLines: limits.testLines };
  const unread = { tree: null, files: [], size: { lines: 0, files: 0, testLines: 0, cap } };
  const unfit = refuseUnapplied(Buffer.from(patch));
  if (unfit) return { ...unread, refusal: unfit };

  const { trees } = repository;
  await repository.ensure(base);
  let tree: string;
  try {
    tree = await trees.patched(base, patch);
  } catch (error) {
    if (!(error instanceof BadPatch)) throw error;
    const detail = `The patch does not apply to ${base.slice(0, 12)}. Make it again with \`git diff\` on that commit.`;
    return { ...unread, refusal: { outcome: "bad-patch", detail: `${detail}\n${clip(error.message, 1000)}` } };
  }
  const changes = await trees.changes(base, tree);
  if (changes.length === 0)
    return { ...unread, refusal: { outcome: "bad-patch", detail: "The patch changes nothing." } };

  // Each half is counted alone, so that a file moved from the tests into the code counts in full.
  const isTest = pathMatcher(project.testFiles);
  const halves = {
    tests: changes.filter(({ path }) => isTest(path)),
    code: changes.filter(({ path }) => !isTest(path)),
  };
  const withTests = await trees.with(base, halves.tests);
  const [tests, code, all] = await Promise.all([
    trees.lineCounts(base, withTests),
    trees.lineCounts(withTests, tree),
    trees.list(tree),
  ]);
  const total = (counts: typeof code): number => counts.reduce((sum, file) => sum + (file.lines ?? 0), 0);
  const size = { lines: total(code), files: code.length, testLines: total(tests), cap };
  const facts = { tree, files: changes.map(({ path }) => path), size };

  const protectedAs = protection(project);
  const binary = new Set([...tests, ...code].filter((file) => file.lines === null).map(({ path }) => path));
  const paths = new Set(all.map(({ path }) => path));
  const twins = caseTwins(paths);
  const offences = changes.flatMap(({ path, mode, oldMode }) => {
    const special = [mode, oldMode].some((each) => each !== absent && !regularModes.includes(each));
    const why =
      protectedAs(path) ??
      (special ? "a symlink or a submodule" : null) ??
      (binary.has(path) ? "a binary file" : null) ??
      (oldMode === absent && twins.has(path) ? "the same as another file's name but for case or accents" : null);
    return why ? [`${JSON.stringify(path)} is ${why}.`] : [];
  });
  if (offences.length === 0 && Buffer.from(patch).includes(0)) offences.push("The patch holds binary data.");
  if (offences.length > 0) {
    const detail = `${clip(offences.join(" "), 1000)} No patch may touch that; a person must make such a change.`;
    return { ...facts, refusal: { outcome: "protected-path", detail } };
  }
  const excess = capLifted ? null : overCap(size);
  if (excess) return { ...facts, refusal: { outcome: "over-cap", detail: excess } };
  if (!tests.some((file) => file.lines && paths.has(file.path))) {
    const detail = `The patch adds or changes no test. Add one in a file that matches project.testFiles: ${project.testFiles.join(", ")}`;
    return { ...facts, refusal: { outcome: "no-test", detail } };
  }
  return { ...facts, refusal: null, halves };
}

/** What git should not even be asked to apply. A small binary patch can unpack to gigabytes. */
function refuseUnapplied(patch: Buffer): Refusal | null {
  if (patch.length > maxPatchBytes) {
    return {
      outcome: "bad-patch",
      detail: `The patch is larger than ${maxPatchBytes / 2 ** 20} MB. Leave generated files out.`,
    };
  }
  const text = patch.toString();
  if (text.trim() === "") return { outcome: "bad-patch", detail: "The patch is empty." };
  const binary = /\n(?:GIT binary patch|Binary files [^\n]* differ)\r?(?:\n|$)/.exec(text);
  if (!binary) return null;
  const name = / "?b\/(.*?)"?\r?\n/.exec(text.slice(text.lastIndexOf("diff --git ", binary.index)))?.[1] ?? "";
  return {
    outcome: "protected-path",
    detail: `${JSON.stringify(clip(name, 200))} is a binary file. No patch may touch one.`,
  };
}

/** Files that would overwrite each other on macOS or Windows. */
function caseTwins(paths: Set<string>): Set<string> {
  const first = new Map<string, string>();
  const twins = new Set<string>();
  for (const path of paths) {
    const folded = path.normalize("NFC").toLowerCase();
    const other = first.get(folded);
    if (other) twins.add(path).add(other);
    else first.set(folded, path);
  }
  return twins;
}

function overCap({ lines, files, testLines, cap }: Size): string | null {
  const over = [
    lines > cap.lines && `${count(lines, "line")} outside tests (the cap is ${cap.lines})`,
    files > cap.files && `${count(files, "file")} outside tests (the cap is ${cap.files})`,
    testLines > cap.testLines && `${count(testLines, "line")} of tests (the cap is ${cap.testLines})`,
  ].filter(Boolean);
  return over.length > 0 ? `The patch changes ${over.join(" and ")}. Make it smaller, or split it.` : null;
}
