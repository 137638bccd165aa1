import { execaNode } from "execa";
import { expect, test } from "vitest";
import { addLocalCase } from "../../src/guard/cases.ts";
import { packagePath } from "../../src/platform/package-path.ts";
import { scripted } from "../guard/scripted.ts";

const bugbot = ({ dir, secrets }, ...args) =>
  execaNode(packagePath("dist/src/cli/main.js"), ["eval", ...args], {
    cwd: dir,
    env: secrets,
    extendEnv: false,
    reject: false,
  });

test("eval counts misses, false alarms and errors, and shows the model no label", async () => {
  const world = await scripted(({ role, text }) => {
    if (role === "guard")
      return { json: { move: text.includes("my own post") ? "coercion" : "none", reason: "Pushy." } };
    return text.includes("ferryman") ? { fault: "refusal" } : { json: { fault: "spoiler", reason: "A leak." } };
  });
  await addLocalCase(world.settings.dataDir, { id: "q-77", authorId: "1", text: "my own post", expect: "pass" });
  const { stdout, exitCode } = await bugbot(world, "--json");
  const { sets, usd, stopped } = JSON.parse(stdout);
  const figures = sets.map((set) => [
    set.set,
    set.correct,
    set.misses.length,
    set.falseAlarms.length,
    set.errors.length,
  ]);
  expect(figures).toEqual([
    ["messages", 50, 30, 0, 0],
    ["spoilers", 9, 0, 10, 1],
    ["local", 0, 0, 1, 0],
  ]);
  expect({ exitCode, stopped, paid: usd > 0 }).toEqual({ exitCode: 1, stopped: null, paid: true });
  const { requests } = world.standIn;
  expect(JSON.stringify(requests.map(({ body }) => body))).not.toMatch(
    /\b[ms]0\d\d\b|q-77|tricky:|"expect|a plain yes/,
  );
  expect(requests.find(({ text }) => text.includes("ferryman")).system).toContain("who the characters really are");
});

test("eval stops at its budget and says what it did not run", async () => {
  const world = await scripted(() => ({ fault: "refusal" }));
  const { stdout, exitCode } = await bugbot(world, "--budget", "0.001");
  expect(stdout).toMatch(/model-labelled.* 80 not run[\s\S]*Raise --budget/);
  expect([exitCode, world.standIn.requests.length]).toEqual([1, 0]);
});

test("eval names a bad option or a missing key", async () => {
  const world = await scripted(() => ({ fault: "refusal" }));
  expect((await bugbot(world, "--parallel", "0")).stderr).toContain("--parallel takes a whole number");
  expect((await bugbot({ ...world, secrets: {} })).stderr).toContain("ANTHROPIC_API_KEY is not set");
});
