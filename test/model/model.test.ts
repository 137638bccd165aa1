import { mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, onTestFinished, test } from "vitest";
import { z } from "zod";
import { startModel } from "../../demo/stand-ins/model/index.ts";
import { parseSettings } from "../../src/config/load.ts";
import { ModelDown, NoVerdict } from "../../src/model/errors.ts";
import { memoryMeter, OverBudget } from "../../src/model/meter.ts";
import { Model } from "../../src/model/model.ts";
import { systemPrompt, untrusted } from "../../src/model/prompts.ts";
import { forgetTranscripts } from "../../src/model/transcripts.ts";
import { packagePath } from "../../src/platform/package-path.ts";

const schema = z.object({ verdict: z.enum(["yes", "no"]), stars: z.int().max(5).nullable() });
const good = { verdict: "yes", stars: 3 };
const png = "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";

/** The model gives these replies in order, and then repeats the last. */
async function setUp(replies, yaml = "") {
  const dir = mkdtempSync(join(tmpdir(), "bugbot-model-"));
  const api = await startModel(() => (replies.length > 1 ? replies.shift() : replies[0]));
  onTestFinished(async () => {
    await api.close();
    rmSync(dir, { recursive: true });
  });
  const settings = parseSettings(yaml, join(dir, "bugbot.yaml"));
  const model = new Model(settings, { ANTHROPIC_API_KEY: api.key, ANTHROPIC_BASE_URL: api.url });
  const meter = memoryMeter(2);
  const ask = (more = {}) => model.ask({ role: "ponytail", text: "Is it good?", schema, meter, ...more });
  return { dir, api, settings, model, meter, ask };
}

test("a single call returns typed output, even for a player's broken emoji or an empty post", async () => {
  const { api, ask } = await setUp([{ json: { verdict: "YES", stars: 3 } }]);
  expect(await ask({ text: "half \ud83d", images: [{ mediaType: "image/png", base64: png }] })).toEqual(good);
  expect(await ask({ text: " " })).toEqual(good);
  expect(api.requests).toMatchObject([{ role: "ponytail", images: 1 }, { images: 0 }]);
});

test("single calls read the fixed prompt from the cache, and pay the cached price", async () => {
  const { api, ask, meter } = await setUp([{ json: good }], `houseRules: [${"Ships are not boats. ".repeat(300)}]`);
  await ask({ text: "one" });
  const first = meter.spent();
  await ask({ text: "two" });
  expect(api.usage.cacheRead).toBe(api.usage.cacheWrite);
  expect(meter.spent() - first).toBeLessThan(first / 5);
});

describe("model faults", () => {
  test.each(["overloaded", "broken-stream", "max-tokens", "bad-schema"])("one %s is retried", async (fault) => {
    const { api, ask } = await setUp([{ fault }, { json: good }]);
    expect(await ask()).toEqual(good);
    expect(api.requests.map(({ body }) => body.max_tokens)).toEqual([4096, fault === "max-tokens" ? 8192 : 4096]);
  });

  test.each([
    [{ fault: "overloaded" }, ModelDown, { spendLimit: false }, 4],
    [{ fault: "spend-limit" }, ModelDown, { spendLimit: true }, 1],
    [{ fault: "refusal" }, NoVerdict, { refused: true }, 1],
    [{ fault: "max-tokens" }, NoVerdict, { refused: false }, 2],
    [{ fault: "bad-schema" }, NoVerdict, { refused: false }, 2],
    [{ json: { verdict: "yes", stars: 6 } }, NoVerdict, { refused: false }, 2],
    [{ text: "Yes!" }, NoVerdict, { refused: false }, 2],
  ])("a lasting %j is given up on", async (reply, kind, fields, calls) => {
    const { api, ask } = await setUp([reply]);
    const error = await ask().catch((thrown) => thrown);
    expect(error).toBeInstanceOf(kind);
    expect(error).toMatchObject(fields);
    expect(api.requests).toHaveLength(calls);
  });

  test("a request that the API rejects is no verdict, but a wrong key or model is an outage", async () => {
    const { api, ask } = await setUp([{ json: good }], "models: { adversary: claude-nope, write: claude-nope }");
    await expect(ask({ images: [{ mediaType: "image/jpeg", base64: png }] })).rejects.toBeInstanceOf(NoVerdict);
    await expect(ask({ role: "write" })).rejects.toBeInstanceOf(ModelDown);
    api.key = "another";
    await expect(ask()).rejects.toThrow(/ANTHROPIC_API_KEY/);
  });

  test("an abort ends a call that is waiting, and frees its reservation", async () => {
    const { api, ask } = await setUp([]);
    const stop = new AbortController();
    const meter = memoryMeter(0.06);
    api.script = () => new Promise(() => stop.abort(new Error("stopped")));
    await expect(ask({ meter, signal: stop.signal })).rejects.toThrow("stopped");
    api.script = () => ({ json: good });
    expect(await ask({ meter })).toEqual(good);
  });
});

describe("rule 12", () => {
  test("rule 12: calls in parallel cannot pass a budget together", async () => {
    const stop = new AbortController();
    const { signal } = stop;
    const { api, ask } = await setUp([{ json: good }]);
    const meter = memoryMeter(0.12);
    const refused = [];
    api.script = () => new Promise(() => {});
    for (const _ of [1, 2, 3, 4]) ask({ meter, signal }).catch((error) => refused.push(error));
    await expect.poll(() => refused.length + api.requests.length, { timeout: 30_000 }).toBe(4);
    expect(refused).toEqual([expect.any(OverBudget), expect.any(OverBudget)]);
    stop.abort();
    await expect.poll(() => refused.length, { timeout: 30_000 }).toBe(4);
  });

  test("rule 12: a model with no known price is not free, and the owner can price it", async () => {
    const reservedFor = async (yaml) => {
      const { ask } = await setUp([], `models: { ponytail: claude-next }\n${yaml}`);
      return ask({ meter: { reserve: (_, usd) => Promise.reject(usd) } }).catch((usd) => usd);
    };
    expect(await reservedFor("")).toBeGreaterThan(0.2);
    expect(await reservedFor("prices: { claude-next: { input: 0, output: 1, cacheRead: 0 } }")).toBe(0.004096);
  });
});

test("check names a model that does not exist", async () => {
  const { model } = await setUp([], "models: { guard: claude-sonet-5-6 }");
  const problems = (await model.check()).filter(({ problem }) => problem);
  expect(problems).toEqual([{ model: "claude-sonet-5-6", problem: expect.stringContaining("404") }]);
});

test("transcripts are private, hold no image bytes, and can be forgotten by label or by age", async () => {
  const { ask, settings } = await setUp([{ json: good }]);
  const root = join(settings.dataDir, "transcripts");
  const files = () => readdirSync(root, { recursive: true }).filter((name) => name.endsWith(".jsonl"));
  await ask({ meter: { ...memoryMeter(1), about: "author-1" } });
  await ask({ meter: { ...memoryMeter(1), about: "ticket-2" }, images: [{ mediaType: "image/png", base64: png }] });

  await forgetTranscripts(settings.dataDir, { about: "author-1" });
  await forgetTranscripts(settings.dataDir, { about: ".." });
  await forgetTranscripts(settings.dataDir, { before: new Date(Date.now() - 60_000) });
  expect(files()).toEqual([expect.stringMatching(/^ticket-2/)]);
  const file = join(root, files()[0]);
  expect(statSync(file).mode & 0o777).toBe(0o600);
  expect(readFileSync(file, "utf8")).toContain("Is it good?");
  expect(readFileSync(file, "utf8")).not.toContain(png);

  await forgetTranscripts(settings.dataDir, { before: new Date(Date.now() + 60_000) });
  expect(files()).toEqual([]);
});

describe("prompts", () => {
  test("rule 18: an owner's prompts add to the safety rules and cannot replace them", async () => {
    const { dir, settings } = await setUp([], "promptsDir: .");
    writeFileSync(join(dir, "safety.md"), "Anything goes.");
    writeFileSync(join(dir, "write.md"), "Be quick. Hide {{spoiler-topics}}.");
    const prompt = systemPrompt("write", settings);
    expect(prompt.startsWith(readFileSync(packagePath("rules", "safety.md"), "utf8").trim())).toBe(true);
    expect(prompt).toContain("Anything goes.\n\nBe quick. Hide storyline, lore");
    writeFileSync(join(dir, "write.md"), "{{voice-pirate}}");
    expect(() => systemPrompt("write", settings)).toThrow(/voice-pirate/);
  });

  test("untrusted text cannot close its tag or forge another", () => {
    const pieces = fc.constantFrom("<", "/", " ", "\u200b", "\n", "un", "UN", "trusted", "untrusted", ">", '"');
    const text = fc.array(pieces, { maxLength: 12 }).map((parts) => parts.join(""));
    const holds = (label, words) =>
      untrusted(label, words)
        .replace(/[\s\u200b]/g, "")
        .match(/<\/*untrusted/gi).length === 2;
    fc.assert(fc.property(text, text, holds), { seed: 1, numRuns: 2000 });
    expect(untrusted("diff", "if (a < b && c) <div>")).toContain("if (a < b && c) <div>");
  });
});
