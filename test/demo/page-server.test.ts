import { once } from "node:events";
import { get } from "node:http";
import { afterAll, beforeAll, expect, test } from "vitest";
import { startDiscord } from "../../demo/stand-ins/discord/index.ts";
import { startGitHub } from "../../demo/stand-ins/github/index.ts";
import { discordMarkdown } from "../../demo/web/discord-markdown.ts";
import { startPage } from "../../demo/web/page.ts";
import { regions } from "../../demo/web/regions.ts";
import type { Scene } from "../../demo/web/scene.ts";
import { literal } from "../../src/discord/escape.ts";
import { packagePath } from "../../src/platform/package-path.ts";

let scene: Scene;
let page: Awaited<ReturnType<typeof startPage>>;

beforeAll(async () => {
  const discord = await startDiscord();
  const github = await startGitHub({ seed: packagePath("demo/game") });
  const team = [discord.addUser("sample_dev", { team: true })];
  scene = { discord, github, team, player: discord.addUser("sample_player"), live: false, suggestions: [] };
  page = await startPage(scene);
});
afterAll(() => Promise.all([page.close(), scene.discord.close(), scene.github.close()]));

function post(title, body, headers = { origin: page.url }) {
  const action = { do: "post", channel: scene.discord.ids.forums.bugs, title, body };
  return fetch(`${page.url}/actions`, { method: "POST", headers, body: JSON.stringify({ action }) });
}

test("only the page itself can read or act", async () => {
  const [foreign] = await once(get(page.url, { headers: { host: "other.example" } }), "response");
  expect(foreign.resume().statusCode).toBe(403);
  expect((await post("From elsewhere", "x", { origin: "http://other.example" })).status).toBe(403);
  expect((await post("From nowhere", "x", {})).status).toBe(403);
  expect((await post("Too long", "x".repeat(70_000))).status).toBe(413);
  expect(scene.discord.threads()).toEqual([]);
});

test("a port in use gets a plain error", async () => {
  await expect(startPage({ ...scene, port: Number(new URL(page.url).port) })).rejects.toThrow("--port");
});

test("markup in a post, a label or a pull request stays text", async () => {
  const markup = '"><img src=x> [a](javascript:x) ![b](http://other.example/b.png)';
  const { go } = await (await post(markup, `${markup}\n\`\`\`\n${markup}\n\`\`\``)).json();
  await scene.github.commit({ "a.txt": markup }, { branch: "topic" });
  const body = `${markup}\n\n<details><summary>${markup}</summary>\n\n</details>`;
  const number = await scene.github.openPull({ branch: "topic", title: markup, body });
  scene.github.label(number, "<img>");

  const drawn = await regions(scene, new URLSearchParams(`${go}&item=${number}`));
  for (const id of ["forum-threads", "forum-messages", "item-title", "item-body", "diff"]) {
    expect(drawn[id]).toContain("&lt;img");
  }
  expect(Object.values(drawn).join()).not.toMatch(/<img|href="javascript/);
});

test("Discord's Markdown is drawn, and escaped text is shown as written", () => {
  const { discord, player } = scene;
  const { guild, botChannel } = discord.ids;
  const drawn = (text) => discordMarkdown(scene, text).markup;
  expect(drawn("**a** __b__ `*c*`")).toContain("<strong>a</strong> <u>b</u> <code>*c*</code>");
  expect(drawn("> a\nb")).toMatch(/a<\/div><\/blockquote><div[^>]*>b/);
  expect(drawn("-# small")).toContain('subtext">small');
  expect(drawn(`<@${player.id}> <t:1750000000:D>`)).toMatch(/@sample_player.*June 2025/);
  expect(drawn(`https://discord.com/channels/${guild}/${botChannel}`)).toContain(`href="?team=${botChannel}">#bug-bot`);
  expect(drawn(literal("# _a_b_ <@1> ```x```"))).toBe('<div class="line "># _a_b_ &lt;@1&gt; ```x```</div>');
});
