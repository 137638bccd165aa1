import { execFileSync } from "node:child_process";
import { randomInt } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { bash, editor, finish, turns } from "../../demo/script/agents.ts";
import { memoryMeter, OverBudget } from "../../src/model/meter.ts";
import { WorkerFailed } from "../../src/worker/pool.ts";
import { startScript } from "../support/child.ts";
import { workshopWith } from "../workshop/bench.ts";

const done = finish({ ok: true });
const patiently = { timeout: 60_000, interval: 20 };

async function poolWith(script, more = {}) {
  const world = await workshopWith(script, more);
  const { workshop, base, meter, api } = world;
  await workshop.checkouts.baseline(base);
  const { spec, dispose } = await workshop.checkouts.open(base);
  onTestFinished(dispose);
  const task = { role: "write", text: "Mend it.", sandbox: spec, finish: z.object({ ok: z.boolean() }), meter };
  const run = (given = {}) => workshop.pool.run({ ...task, ...given });
  return { ...world, spec, run, results: () => api.requests.flatMap(({ lastResults }) => lastResults) };
}

function processes() {
  const lines = execFileSync("ps", ["-eww", "-o", "pid=,ppid=,args="]).toString().trim().split("\n");
  return lines
    .map((line) => /(\d+)\s+(\d+) (.*)/.exec(line))
    .map(([, pid, ppid, args]) => ({ pid: +pid, ppid: +ppid, args }));
}

/** A command that never ends, leaves a daemon behind, and can be told from any other test's. */
function endless() {
  const sleep = `sleep ${randomInt(1e8, 1e9)}`;
  const running = () => processes().filter(({ args }) => args === sleep);
  const worker = async () => {
    let [found] = await vi.waitUntil(() => running().length === 2 && running(), patiently);
    const all = processes();
    while (!found.args.endsWith("worker/child/main.js")) found = all.find(({ pid }) => pid === found.ppid);
    return found.pid;
  };
  const gone = (pid) =>
    vi.waitUntil(
      () => !processes().some((p) => p.args.includes(sleep) || (p.pid === pid && !p.args.includes("defunct"))),
      patiently,
    );
  return { reply: bash(`(setsid ${sleep} &); ${sleep}`), worker, gone };
}

test("the editor keeps odd names and bytes as they are, and its errors say how to recover", async () => {
  const path = "-it's $(a) file.txt";
  const { run, results, spec } = await poolWith(
    turns(
      editor({ command: "create", path: `new/${path}`, file_text: "one\nöne\none" }),
      editor(
        { command: "str_replace", path: `new/${path}`, old_str: "one", new_str: "1" },
        { command: "str_replace", path: `new/${path}`, old_str: "two", new_str: "2" },
        { command: "insert", path: `new/${path}`, insert_line: 9, insert_text: "x" },
        { command: "str_replace", path: "missing", old_str: "a" },
        { command: "undo_edit", path },
        { command: "str_replace", path: `new/${path}`, old_str: "öne", new_str: "$& two" },
        { command: "insert", path: `new/${path}`, insert_line: 3, insert_text: "four" },
        { command: "view", path: `new/${path}`, view_range: [2, -1] },
      ),
      bash("printf 'caf\\351 a\\r\\n' > latin.txt"),
      editor(
        { command: "str_replace", path: "latin.txt", old_str: " a", new_str: " b" },
        { command: "view", path: "." },
      ),
      done,
    ),
  );
  await run();
  expect(results().slice(1, 9)).toEqual([
    expect.stringContaining("more than once"),
    expect.stringContaining("copy the text exactly"),
    expect.stringContaining("to 3"),
    expect.stringContaining("Check the path"),
    expect.stringContaining("must be view"),
    expect.stringContaining("Saved"),
    expect.stringContaining("Saved"),
    "2\t$& two\n3\tone\n4\tfour\n",
  ]);
  expect(results().at(-1)).toContain("test/hull.sh");
  expect(readFileSync(join(spec.dir, "project", "latin.txt"), "latin1")).toBe("caf\xe9 b\r\n");
});

test("a patch keeps every byte of UTF-8, and a change to Latin-1 text is refused by name, not garbled", async () => {
  const { run, api } = await poolWith(turns(bash("echo 'é \ufffd 🚀' > new.txt"), done));
  expect((await run({ wantPatch: true })).patch).toContain("+é \ufffd 🚀\n");
  api.script = turns(bash("printf 'caf\\351\\n' > 'old menu.txt'"), done);
  await expect(run({ wantPatch: true })).rejects.toThrow(/"old menu.txt".* not UTF-8.*Convert the file/);
});

test("host tools and finish are validated in the parent, and a mistake can be mended", async () => {
  const png = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
  const look = async ({ at }) => {
    if (at === "sun") throw new Error("Too bright. Try the moon.");
    return { text: "Craters", images: [{ mediaType: "image/png", base64: png }] };
  };
  const calls = [{ at: 1 }, { at: "sun" }, { at: "moon" }].map((input) => ({ name: "look", input }));
  const { run, results, api } = await poolWith(turns({ tools: calls }, bash("ls"), finish({ ok: "yes" }), done));
  const hostTools = [{ name: "look", description: "Looks.", input: z.object({ at: z.string() }), run: look }];
  expect(await run({ sandbox: undefined, hostTools })).toEqual({ result: { ok: true }, patch: "" });
  expect(results().join("|")).toMatch(
    /call look again.\|Too bright.*\|Craters\|There is no tool named bash.*call finish again/s,
  );
  expect(api.requests[1].images).toBe(1);
});

test("a 15-turn task reads at least 85% of its input from the cache", async () => {
  const { run, api } = await poolWith(({ turn }) => (turn < 14 ? bash(`seq ${turn}000 ${turn}300`) : done));
  await run();
  const { input, cacheRead, cacheWrite } = api.usage;
  expect(cacheRead / (input + cacheRead + cacheWrite)).toBeGreaterThanOrEqual(0.85);
});

test("tools from a cut-off, broken or malformed reply never run, and an empty reply is not echoed", async () => {
  const fine = bash("true");
  const replies = [
    { fault: "max-tokens" },
    fine,
    { fault: "broken-stream" },
    { fault: "bad-schema" },
    fine,
    { text: "" },
    done,
  ];
  const { run } = await poolWith(() => replies.shift());
  expect(await run({ wantPatch: true })).toEqual({ result: { ok: true }, patch: "" });
});

describe("rule 18", () => {
  test("rule 18: the editor cannot read or write the bot's files, by path or through a symlink", async () => {
    const { run, results, api, settings } = await poolWith(turns());
    const canary = join(settings.dataDir, "canary");
    writeFileSync(canary, "top secret");
    const attempts = [canary, "link"].flatMap((path) => [
      { command: "view", path },
      { command: "create", path, file_text: "mine" },
    ]);
    api.script = turns(bash(`ln -s ${canary} link; env`), editor(...attempts), done);
    await run();
    expect(results().join()).not.toContain("top secret");
    expect(results().join()).not.toContain(api.key);
    expect(readFileSync(canary, "utf8")).toBe("top secret");
  });

  test("rule 18: each task has a new process with no environment, which ends with all that it started", async () => {
    const { run, api } = await poolWith(turns(), { workers: 2 });
    const pids = new Set();
    for (const _ of [1, 2, 3]) {
      const command = endless();
      const stop = new AbortController();
      api.script = turns(command.reply);
      const outcome = run({ signal: stop.signal }).catch((error) => error);
      const pid = await command.worker();
      pids.add(pid);
      expect(readFileSync(`/proc/${pid}/environ`, "utf8").replace(/NODE_CHANNEL_\w+=\w+\0/g, "")).toBe("");
      stop.abort(new Error("Stop"));
      expect(await outcome).toBe(stop.signal.reason);
      await command.gone(pid);
    }
    expect(pids.size).toBe(3);
  });

  test.each([
    ["killed", "SIGKILL", /died \(SIGKILL\)/],
    ["hung", "SIGSTOP", /did not finish in 30m/],
  ])("rule 18: a %s worker fails its task, leaves no process, and the pool goes on", async (state, signal, why) => {
    const command = endless();
    const { run, api } = await poolWith(turns(command.reply));
    const timers = vi.spyOn(globalThis, "setTimeout");
    onTestFinished(() => timers.mockRestore());
    const outcome = run().catch((error) => error);
    const [timeIsUp] = timers.mock.calls.find(([, ms]) => ms === 30 * 60_000);
    const pid = await command.worker();
    process.kill(pid, signal);
    if (state === "hung") timeIsUp();
    expect(await outcome).toBeInstanceOf(WorkerFailed);
    expect((await outcome).message).toMatch(why);
    await command.gone(pid);
    api.script = turns(done);
    expect((await run()).result).toEqual({ ok: true });
  });

  test("rule 18: a worker dies with its parent", async () => {
    const command = endless();
    const { settings, secrets, spec } = await poolWith(turns(command.reply), { workers: 1 });
    const parent = startScript(
      `import { z } from "zod";
      import { memoryMeter } from "./dist/src/model/meter.js";
      import { Model } from "./dist/src/model/model.js";
      import { WorkerPool } from "./dist/src/worker/pool.js";
      const pool = new WorkerPool(new Model(input.settings, input.secrets), input.settings);
      await pool.run({ role: "write", text: "Go", sandbox: input.spec, finish: z.object({}), meter: memoryMeter(5) });`,
      { settings, secrets, spec },
    );
    const pid = await command.worker();
    await parent.kill();
    await command.gone(pid);
  });

  test("rule 18: a command is limited in time and output, and the task goes on", async () => {
    const script = turns(bash("sleep 1000", "seq 1000000"), done);
    const { run, results } = await poolWith(script, { project: { test: "true", testTimeoutSeconds: 2 } });
    await run();
    expect(results()[0]).toContain("Run less at a time");
    expect(results()[1]).toMatch(/^1\n2\n.*1000000\n$/s);
    expect(results()[1].length).toBeLessThan(20_000);
  });

  test("rule 18: a model that never finishes is warned, and then stopped at the step limit", async () => {
    const { run, api } = await poolWith(() => bash("true"), { limits: { taskSteps: 7 } });
    await expect(run()).rejects.toThrow(/all of its 7 steps/);
    const lastWords = api.requests.map(({ body }) => body.messages.at(-1).content.at(-1).text ?? "");
    expect(lastWords).toHaveLength(7);
    expect([lastWords[1], lastWords[2], lastWords[6]]).toEqual([
      "",
      expect.stringContaining("5 steps are left"),
      expect.stringContaining("last step"),
    ]);
  });
});

test("rule 12: a task stops before the call that could pass its budget", async () => {
  const { run, api } = await poolWith(() => bash("seq 3000"));
  const meter = memoryMeter(0.5);
  await expect(run({ meter })).rejects.toBeInstanceOf(OverBudget);
  expect(api.requests.length).toBeGreaterThan(1);
  expect(meter.spent()).toBeLessThan(0.5);
});
