import Anthropic from "@anthropic-ai/sdk";
import { expect, onTestFinished, test } from "vitest";
import { bash } from "../../demo/script/agents.ts";
import { startModel } from "../../demo/stand-ins/model/index.ts";

const hello = { role: "user", content: "Hello" };
const format = (property) => {
  const schema = { type: "object", properties: { a: property }, additionalProperties: false };
  return { output_config: { format: { type: "json_schema", schema } } };
};

async function setUp() {
  const api = await startModel(() => bash("ls"));
  onTestFinished(api.close);
  const client = new Anthropic({ apiKey: api.key, baseURL: api.url, maxRetries: 0 });
  const send = (more) =>
    client.messages.stream({ model: "claude-opus-5-6", max_tokens: 100, messages: [hello], ...more }).finalMessage();
  return { api, send };
}

test.each([
  [{ temperature: 1 }, "temperature"],
  [{ tool_choice: { type: "any" } }, "tool_choice"],
  [{ thinking: { type: "disabled" } }, "thinking"],
  [{ messages: [hello, { role: "assistant", content: "{" }] }, "prefill"],
  [{ messages: [{ role: "user", content: " " }] }, "non-whitespace"],
  [{ messages: [{ role: "user", content: "\ud83d" }] }, "surrogate"],
  [format({ type: "integer", minimum: 0 }), "minimum"],
  [format({ type: "object" }), "additionalProperties"],
  [format({ $ref: "#" }), "Recursive"],
])("the stand-in rejects %j", async (more, why) => {
  const { api, send } = await setUp();
  await expect(send(more)).rejects.toMatchObject({ status: 400 });
  expect(api.rejected).toEqual([expect.stringContaining(why)]);
});

test("the stand-in takes only a history that has grown, with every call answered", async () => {
  const { send } = await setUp();
  const { content } = await send({});
  const reply = { role: "assistant", content };
  const results = { role: "user", content: [{ type: "tool_result", tool_use_id: content[1].id, content: "a" }] };
  await send({ messages: [hello, reply, results] });
  await expect(send({ messages: [hello, reply, hello] })).rejects.toThrow("do not pair");
  await expect(send({ messages: [{ ...hello, content: "Hi" }, reply, results] })).rejects.toThrow("is bound");
  await expect(send({ messages: [hello, reply, results], system: "New" })).rejects.toThrow("is bound");
});

test("the stand-in caches only a marked, long enough and unchanged prefix", async () => {
  const { send } = await setUp();
  const cache_control = { type: "ephemeral" };
  const readOnSecond = async (first, second = first) => {
    await send({ system: [first] });
    return (await send({ system: [second] })).usage.cache_read_input_tokens;
  };
  const long = (letter) => ({ type: "text", text: letter.repeat(8000) });
  expect(await readOnSecond({ ...long("a"), cache_control })).toBeGreaterThan(2000);
  expect(await readOnSecond(long("b"))).toBe(0);
  expect(await readOnSecond({ type: "text", text: "Short", cache_control })).toBe(0);
  expect(await readOnSecond({ ...long("c"), cache_control }, { ...long("d"), cache_control })).toBe(0);
});

test("a script that throws gives a 500, and is recorded", async () => {
  const { api, send } = await setUp();
  api.script = () => {
    throw new Error("no such story");
  };
  await expect(send({})).rejects.toMatchObject({ status: 500 });
  expect(api.rejected).toEqual([expect.stringContaining("no such story")]);
});
