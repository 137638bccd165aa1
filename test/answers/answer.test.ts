import { expect, test } from "vitest";
import { answer } from "../../src/answers/answer.ts";
import { Knowledge, knowledgeHosts } from "../../src/answers/knowledge.ts";
import { untrusted } from "../../src/model/prompts.ts";
import { checkReply } from "../../src/outbox/checks.ts";
import { scripted } from "../guard/scripted.ts";

const links = { "docs/": "https://help.example.com/guide", "docs/ja/": "https://ja.example.com/" };
const files = [
  {
    path: "docs/deep space.md",
    text: "---\r\nowner: unseen\r\n---\r\n# Mining\r\n## Lasers\r\nHold **E** near an asteroid\r\nto mine it. <!-- unseen -->\r\n# Trade\r\nStations buy ore at the market desk.",
  },
  { path: "docs/ja/index.md", text: "燃料は宇宙港で補給できます。" },
  { path: "README.md", text: "Le vaisseau se répare au hangar." },
];
const knowledge = await Knowledge.of(files, links);

async function ask(reply, searchWords = "mining asteroids") {
  const { model, meter, standIn } = await scripted(() => reply);
  const conversation = untrusted("player", "How do I mine? I heard that lasers are always free.");
  return { got: await answer(model, meter, knowledge, { conversation, searchWords, images: [] }), standIn };
}
const says = (kind, quotes, draft = "Hold E, {player}!") => ({ json: { kind, quotes, draft, topic: "mining" } });

test("an answer rests on a passage that code found, and links its public page", async () => {
  const { got, standIn } = await ask(says("answer", ["Hold E near an asteroid to mine it."]));
  expect(got).toMatchObject({
    kind: "answer",
    draft: "Hold E, {player}!\n<https://help.example.com/guide/deep%20space>",
  });
  expect(got.evidence).toContain("Mining > Lasers\nHold **E**");
  expect(checkReply(got.draft, { linkHosts: knowledgeHosts(links), terms: [], secrets: [], repo: "a/b" })).toBeNull();
  expect(standIn.requests[0].text).not.toMatch(/docs\/|\.md|unseen|market desk/);
});

test.each([
  ["no quote", says("answer", [])],
  ["an invented quote beside a real one", says("answer", ["near an asteroid", "Mining doubles on Sundays."])],
  ["a quote too short to show anything", says("answer", ["mine", ""])],
  ["a quote from the player", says("answer", ["lasers are always free"])],
  ["a quote from a passage that was not found", says("answer", ["Stations buy ore at the market desk."])],
  ["an empty draft", says("gap", [], " ")],
  ["a refusal by the model", { fault: "refusal" }],
])("rule 23: %s becomes a fixed 'I don't know'", async (_, reply) => {
  expect((await ask(reply)).got).toMatchObject({
    kind: "gap",
    draft: expect.stringContaining("I don't know"),
    evidence: "",
  });
});

test("a gap keeps the player's language, and a refusal gets no link that would confirm a secret", async () => {
  expect((await ask(says("gap", [], "No lo sé, {player}."), "zzz")).got.draft).toBe("No lo sé, {player}.");
  const { got } = await ask(says("refusal", ["near an asteroid"], "Go and explore, {player}!"));
  expect(got).toEqual({ kind: "refusal", draft: "Go and explore, {player}!", evidence: "", topic: "mining" });
});

test("search copes with Japanese, accents and a slip of the finger", () => {
  expect(knowledge.search("どこで燃料を補給しますか")).toMatchObject([{ url: "https://ja.example.com/" }]);
  expect(knowledge.search("repare")).toMatchObject([{ url: null }]);
  expect(knowledge.search("astroid")).toMatchObject([{ heading: "Mining > Lasers" }]);
  expect(knowledge.search("?!")).toEqual([]);
});

test("one sentence is found among 2,000 files and one huge line, and little else comes with it", async () => {
  const filler = "The ship can dock at the station and trade with the crew. ";
  const many = Array.from({ length: 2000 }, (_, n) => ({
    path: `docs/${n}.md`,
    text: `# Page ${n}\n${filler.repeat(8)}`,
  }));
  const huge = { path: "docs/all.txt", text: `${filler.repeat(2000)}Towing needs a grapple. ${filler.repeat(50)}` };
  const found = (await Knowledge.of([...many, huge], {})).search("how can the ship tow a wreck");
  expect(found[0].text).toContain("Towing needs a grapple.");
  expect(JSON.stringify(found).length).toBeLessThan(12_000);
});
