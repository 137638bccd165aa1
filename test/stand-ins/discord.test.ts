import { once } from "node:events";
import { Client, Events, Routes } from "discord.js";
import { afterEach, beforeEach, describe, expect, test } from "vitest";
import { type DiscordStandIn, startDiscord, type User } from "../../demo/stand-ins/discord/index.ts";

let discord: DiscordStandIn;
let client: Client;
let ann: User;
let dev: User;

beforeEach(async () => {
  discord = await startDiscord();
  client = new Client({ intents: 33281, rest: { api: discord.settings.apiUrl } });
  client.rest.setToken(discord.token);
  ann = discord.addUser("sample_ann", { nick: "Ann" });
  dev = discord.addUser("sample_dev", { team: true });
});
afterEach(async () => {
  await client.destroy();
  await discord.close();
});

const login = () => Promise.all([once(client, Events.ClientReady), client.login(discord.token)]);
const next = async (event) => (await once(client, event))[0];
const get = (path) => client.rest.get(path);
const send = (channel, body) => client.rest.post(Routes.channelMessages(channel), { body });
const patch = (path, body) => client.rest.patch(path, { body });
const report = (options = {}) => discord.post(ann, discord.ids.forums.bugs, "Broken", "It broke", options);
const refused = (request, code) => expect(request).rejects.toMatchObject({ code });
const row = (...components) => ({ type: 1, components });
const button = (label) => ({ type: 2, style: 1, label, custom_id: label.toLowerCase() });

describe("messages and threads", () => {
  test("a post arrives, and the bot replies with a file, tags it and archives it", async () => {
    discord.addTags(discord.ids.forums.bugs, ["Fixed"]);
    await login();
    const post = report({ files: [{ name: "message.txt", data: "the log" }] });
    const starter = await next(Events.MessageCreate);
    expect([starter.id, starter.member.displayName]).toEqual([post.id, "Ann"]);
    expect(await get(Routes.channelMessage(post.id, post.id))).not.toHaveProperty("member");
    const { url } = starter.attachments.first();
    expect(await (await fetch(url)).text()).toBe("the log");
    discord.expireAttachmentUrls();
    expect((await fetch(url)).status).toBe(404);

    const reply = await starter.channel.send({
      content: `<@${ann.id}> <@${dev.id}>`,
      allowedMentions: { users: [ann.id] },
      files: [{ name: "fix.diff", attachment: Buffer.from("+1") }],
    });
    await reply.edit(`<@${dev.id}>`);
    await starter.channel.edit({ appliedTags: [starter.channel.parent.availableTags[0].id], archived: true });

    const [sent] = discord.botMessages(post);
    expect(sent.versions.map(({ pinged }) => pinged)).toEqual([[ann.id], [dev.id]]);
    expect(String(sent.attachments[0].data)).toBe("+1");
    expect([discord.tagNames(post), post.archived, discord.rejected]).toEqual([["Fixed"], true, []]);
  });

  test.each([
    ["long content", { content: "x".repeat(2001) }],
    ["embeds over 6,000 in all", { embeds: [{ description: "x".repeat(4000) }, { description: "x".repeat(2001) }] }],
    ["six buttons in a row", { components: [row(...[..."abcdef"].map(button))] }],
    ["a repeated custom id", { components: [row(button("a")), row(button("a"))] }],
    ["an empty select", { components: [row({ type: 3, custom_id: "a", options: [] })] }],
    ["a UUID as nonce", { content: "x", nonce: crypto.randomUUID() }],
    ["a user list beside parse", { content: "x", allowed_mentions: { parse: ["users"], users: ["1"] } }],
  ])("%s is refused and noted", async (_name, body) => {
    await refused(send(discord.ids.general, body), 50035);
    expect(discord.rejected).toHaveLength(1);
  });

  test("a nonce covers the retry after a lost answer, but only within its window", async () => {
    const body = { content: "once", nonce: "n", enforce_nonce: true };
    discord.faults.add({ method: "POST", path: /messages$/, when: "after", respond: { status: 502 } });
    await send(discord.ids.general, body);
    expect(discord.requests.map(({ status }) => status)).toEqual([502, 200]);
    expect(discord.botMessages()).toHaveLength(1);
    discord.expireNonces();
    await send(discord.ids.general, body);
    expect(discord.botMessages()).toHaveLength(2);
  });

  test("a held request that is discarded never takes effect", async () => {
    const fault = discord.faults.add({ path: /messages$/, body: /held/, when: "before", respond: "hold" });
    const sending = send(discord.ids.general, { content: "held" });
    await fault.hit;
    expect(discord.botMessages()).toEqual([]);
    fault.release({ discard: true });
    await sending;
    expect(discord.requests.map(({ status }) => status)).toEqual([null, 200]);
    expect(discord.botMessages()).toHaveLength(1);
  });

  test("a thread's state decides what the bot may do", async () => {
    const post = report({ starterDelayed: true });
    await refused(send(post.id, { content: "early" }), 40058);
    post.sendStarter();
    const { id } = await send(post.id, { content: "hello" });
    discord.archive(post);
    await refused(patch(Routes.channelMessage(post.id, id), { content: "edited" }), 50083);
    await refused(patch(Routes.channel(post.id), { applied_tags: [] }), 50083);
    await send(post.id, { content: "wakes it" });
    expect(post.archived).toBe(false);
    discord.lock(post);
    discord.setPermissions({ deny: ["ManageThreads"] });
    await refused(send(post.id, { content: "locked" }), 160005);
    discord.deleteThread(post);
    await refused(send(post.id, { content: "gone" }), 10003);
  });

  test("lists are newest first, and their cursors reach every item once", async () => {
    const at = new Date("2025-01-01");
    const posts = Array.from({ length: 250 }, () => report({ at }));
    for (const post of posts) discord.archive(post, { at });
    const path = Routes.channelThreads(discord.ids.forums.bugs, "public");
    const seen = [];
    for (let query = "limit=100", more = true; more; ) {
      const page = await get(`${path}?${query}`);
      seen.push(...page.threads.map(({ id }) => id));
      query = `limit=100&before=${encodeURIComponent(page.threads.at(-1).thread_metadata.archive_timestamp)}`;
      more = page.has_more;
    }
    expect(seen.sort()).toEqual(posts.map(({ id }) => id).sort());

    const post = report();
    for (const text of "abc") discord.say(ann, post, text);
    const texts = async (query) => (await get(`/channels/${post.id}/messages?${query}`)).map(({ content }) => content);
    expect(await texts("limit=2")).toEqual(["c", "b"]);
    expect(await texts(`limit=2&after=${post.id}`)).toEqual(["b", "a"]);
    discord.setPermissions({ deny: ["ReadMessageHistory"] });
    expect(await texts("limit=2")).toEqual([]);
  });

  test("the bot has the least permissions, and a channel that it cannot view is hidden", async () => {
    const { guild, devTeam, botChannel } = discord.ids;
    expect(await get(Routes.userGuilds())).toMatchObject([{ permissions: "326417632256" }]);
    await refused(client.rest.post(Routes.guildChannels(guild), { body: { name: "new" } }), 50013);
    await refused(client.rest.post(Routes.threads(botChannel), { body: { name: "private unless told" } }), 50013);
    discord.setPermissions({ channel: devTeam, deny: ["ViewChannel"] });
    await login();
    expect(client.channels.cache.get(devTeam).name).toBe("___hidden___");
    await refused(get(Routes.channelMessages(devTeam)), 50001);
    expect(client.channels.cache.get(botChannel).permissionsFor(guild).has("ViewChannel")).toBe(false);
  });
});

describe("the gateway", () => {
  test("without the portal's switch, login is refused and REST hides content", async () => {
    discord.guild.portal.messageContent = false;
    const post = report();
    expect(await get(Routes.channelMessage(post.id, post.id))).toMatchObject({ content: "" });
    await expect(client.login(discord.token)).rejects.toThrow(/disallowed intents/i);
  });

  test("a resume replays the gap, and a fresh session loses it", async () => {
    await login();
    const heard = [];
    client.ws.on("MESSAGE_CREATE", ({ content }) => heard.push(content));
    discord.dropSession({ resumable: true });
    discord.say(ann, discord.ids.general, "replayed");
    await next(Events.ShardResume);

    const held = discord.holdEvents();
    for (const text of "ab") discord.say(ann, discord.ids.general, text);
    held.release({ reversed: true, twice: true });
    discord.dropSession({ resumable: false });
    discord.say(ann, discord.ids.general, "lost");
    await next(Events.ShardReady);
    expect([heard, discord.gateway.identifies]).toEqual([["replayed", "b", "a", "b", "a"], 2]);
  });
});

describe("interactions", () => {
  const ticket = { type: 3, name: "id", description: "Which", required: true, autocomplete: true };
  const register = (body) =>
    client.rest.put(Routes.applicationGuildCommands(discord.ids.bot, discord.ids.guild), { body });

  beforeEach(async () => {
    await login();
    await register([
      {
        name: "bugbot",
        description: "Bot",
        options: [{ type: 1, name: "ticket", description: "Show", options: [ticket] }],
      },
      { type: 3, name: "Retract" },
    ]);
  });

  test("only sound commands are registered, and only registered ones can be used", async () => {
    await refused(register([{ name: "Upper", description: "x" }]), 50035);
    expect(() => discord.command(dev, "bugbot run")).toThrow("There is no /bugbot run");
    expect(() => discord.command(dev, "bugbot ticket")).toThrow("required");

    const typing = discord.autocomplete(dev, "bugbot ticket", { id: "B" });
    const asked = await next(Events.InteractionCreate);
    await asked.respond([{ name: "B-1", value: `${asked.options.getFocused()}-1` }]);
    expect(await typing.choices).toEqual([{ name: "B-1", value: "B-1" }]);

    discord.contextMenu(dev, report().starter, "Retract");
    expect((await next(Events.InteractionCreate)).targetMessage.content).toBe("It broke");
  });

  test("a command leads to a button, a modal, a select and an update", async () => {
    const typed = discord.command(dev, "bugbot ticket", { id: "B-1" });
    const command = await next(Events.InteractionCreate);
    await command.deferReply({ flags: 64, withResponse: true });
    await command.editReply({ content: command.options.getString("id"), components: [row(button("Close"))] });
    const message = await typed.reply;
    expect([message.text, discord.messages(discord.ids.botChannel)]).toEqual(["B-1", []]);
    expect(() => discord.click(dev, message, "Open")).toThrow("no button Open");

    const clicked = discord.click(dev, message, "Close");
    const field = { type: 18, label: "Reason", component: { type: 4, custom_id: "why", style: 1 } };
    await (await next(Events.InteractionCreate)).showModal({ custom_id: "close", title: "Close", components: [field] });
    await discord.submit(clicked, { Reason: "Stale" });
    const form = await next(Events.InteractionCreate);
    const menu = { type: 3, custom_id: "sure", options: [{ label: "Yes", value: "y" }] };
    await form.update({ content: form.fields.getTextInputValue("why"), components: [row(menu)] });

    discord.select(dev, message, "Yes");
    expect((await next(Events.InteractionCreate)).values).toEqual(["y"]);
    expect(message.versions.map(({ text }) => text)).toEqual(["B-1", "Stale"]);
  });

  test("a second answer and a late one are refused", async () => {
    const answer = ({ id, token }) => client.rest.post(Routes.interactionCallback(id, token), { body: { type: 5 } });
    const first = discord.command(dev, "bugbot ticket", { id: "B-1" });
    await answer(first);
    await refused(answer(first), 40060);

    discord.guild.portal.answerMs = 1;
    const second = discord.command(dev, "bugbot ticket", { id: "B-1" });
    await expect(second.reply).rejects.toThrow("did not respond");
    await refused(answer(second), 10062);
  });
});
