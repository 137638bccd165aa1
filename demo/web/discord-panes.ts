import { count } from "../../src/platform/text.ts";
import type { Channel, Message, Thread, User } from "../stand-ins/discord/index.ts";
import { isEphemeral, isThread } from "../stand-ins/discord/types.ts";
import { does } from "./action.ts";
import { type Html, html } from "./html.ts";
import { channelHref } from "./links.ts";
import { messageView, seenIn } from "./message-view.ts";
import { nameOf, type Scene, type View } from "./scene.ts";
import { slashCommands } from "./slash.ts";

export function playerPane(scene: Scene, { forum: open, member }: View): Record<string, Html> {
  const { discord, player } = scene;
  const forum = discord.channel(open.parentId ?? open);
  const messages = seenIn(scene, open, [player, member]).map((one) => messageView(scene, one, player, member));
  return {
    "player-name": html`as <b>${nameOf(player)}</b>`,
    "forum-tabs": tabs(scene, Object.values(discord.ids.forums), open),
    "forum-threads": threadList(scene, open),
    "forum-title": isThread(open)
      ? html`<h3>${open.name}</h3><a class="button" href="${channelHref(scene, forum)}">New post</a>`
      : html`<h3>New post in #${forum.name}</h3>`,
    "forum-messages": isThread(open) ? html`${messages}` : suggestions(scene, forum),
    "forum-form": isThread(open) ? composer(player, open, "Reply as the player", "Reply") : postForm(forum),
  };
}

export function teamPane(scene: Scene, { team: open, member }: View): Record<string, Html> {
  const { discord, team } = scene;
  const seen = seenIn(scene, open, [member]);
  const dashboard = seen.findLast(isDashboard);
  const rest = seen.filter((one) => one !== dashboard).map((one) => messageView(scene, one, member));
  const members = team.map(
    (user) => html`<a href="?member=${user.id}" aria-current="${String(user === member)}">${nameOf(user)}</a>`,
  );
  const commands = slashCommands(scene);
  const shortcuts = commands
    .filter(({ name }) => /^bugbot (run|status|ticket|stats)$/.test(name))
    .map(
      ({ name }) =>
        html`<button class="shortcut" ${does({ do: "say", user: member.id, channel: open.id, text: `/${name}` })}>/${name}</button>`,
    );
  return {
    members: html`as ${members}`,
    "team-tabs": tabs(scene, [discord.ids.botChannel, discord.ids.devTeam], open),
    "team-threads": threadList(scene, open),
    dashboard: html`${dashboard && messageView(scene, dashboard, member)}`,
    "team-messages": seen.length > 0 ? html`${rest}` : html`<p class="empty">Nothing in #${open.name} yet.</p>`,
    shortcuts: html`${shortcuts}`,
    commands: html`${commands.map(({ name, description }) => html`<option value="/${name}">${description}</option>`)}`,
    "team-form": composer(member, open, "Message or /command", "Send"),
  };
}

/** The bot edits it in place, so the page keeps it from scrolling away. */
function isDashboard(message: Message): boolean {
  const controls = message.components.flatMap((row) => row.components);
  return !isEphemeral(message) && controls.some((one) => one.type === 2 && one.label === "Run");
}

function tabs(scene: Scene, ids: string[], open: Channel): Html {
  return html`${ids.map((id) => {
    const channel = scene.discord.channel(id);
    const current = id === (open.parentId ?? open.id);
    return html`<a href="${channelHref(scene, channel)}" aria-current="${String(current)}">#${channel.name}</a>`;
  })}`;
}

function threadList(scene: Scene, open: Channel): Html {
  const { discord } = scene;
  const entry = (thread: Thread): Html =>
    html`<a href="${channelHref(scene, thread)}" aria-current="${String(thread === open)}">
      <span class="name">${thread.name}</span>
      ${discord.tagNames(thread).map((name) => html`<span class="tag">${name}</span>`)}
      <small>${thread.archived ? "archived" : count(discord.messages(thread).length, "message")}</small>
    </a>`;
  return html`${discord
    .threads(open.parentId ?? open)
    .reverse()
    .map(entry)}`;
}

function suggestions({ discord, suggestions: all }: Scene, { id: channel }: Channel): Html {
  const posted = new Set(discord.threads(channel).map(({ name }) => name));
  const cards = all
    .filter(({ forum, title }) => discord.ids.forums[forum] === channel && !posted.has(title))
    .map(
      ({
        title,
        body,
      }) => html`<button class="suggestion" aria-label="Post: ${title}" ${does({ do: "post", channel, title, body })}>
        <b>${title}</b><span>${body}</span>
      </button>`,
    );
  return html`${cards.length > 0 && html`<p class="note">Click one to post it, or write your own below.</p>`}${cards}`;
}

function postForm({ id: channel }: Channel): Html {
  return html`<form class="post" ${does({ do: "post", channel })}>
    <input name="title" aria-label="Title" placeholder="Title" maxlength="100" autocomplete="off" required>
    <textarea name="body" aria-label="What happened?" placeholder="What happened?" maxlength="4000" rows="2" required></textarea>
    <button class="style1">Post</button>
  </form>`;
}

function composer(user: User, channel: Channel, label: string, verb: string): Html {
  return html`<form ${does({ do: "say", user: user.id, channel: channel.id })}>
    <input name="text" aria-label="${label}" placeholder="${label}" list="commands" maxlength="4000" autocomplete="off" required>
    <button class="style1">${verb}</button>
  </form>`;
}
