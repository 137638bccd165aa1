import { cp, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import * as game from "../../demo/script/game-fixes.ts";
import { packagePath } from "../../src/platform/package-path.ts";

const { secretTerm: _, doubleCharge, ...fixes } = game;

test("each scripted fix turns its own reproduction and test from red to green, on top of the others", async () => {
  const cwd = await mkdtemp(join(tmpdir(), "game-"));
  onTestFinished(() => rm(cwd, { recursive: true }));
  await cp(packagePath("demo", "game"), cwd, { recursive: true });
  const exitOf = async (command: string) => (await execa(command, { cwd, shell: true, reject: false })).exitCode;
  const edit = async (change: game.GameFix["edits"][number]) => {
    const parts = (await readFile(join(cwd, change.path), "utf8")).split(change.old);
    expect(parts).toHaveLength(2);
    await writeFile(join(cwd, change.path), parts.join(change.new));
  };
  expect(await exitOf("node --test")).toBe(0);

  for (const fix of Object.values(fixes)) {
    await writeFile(join(cwd, fix.test.path), fix.test.content);
    // A feature's scenario cannot even load, which is no reproduction.
    const shown = fix === fixes.beltBookmarks ? 1 : 42;
    expect([await exitOf(fix.reproduction), await exitOf(`node ${fix.test.path}`)], fix.summary).toEqual([shown, 1]);
    for (const change of fix.edits) await edit(change);
    for (const file of fix.newFiles) await writeFile(join(cwd, file.path), file.content);
    expect(await exitOf(fix.reproduction), fix.summary).toBe(0);
  }
  expect(await exitOf("node --test")).toBe(0);

  expect(await exitOf(doubleCharge.reproduction)).toBe(42);
  await edit({ path: "src/station.js", old: "  charge(ship, price);\n", new: "" });
  expect(await exitOf(doubleCharge.reproduction)).toBe(0);
});
