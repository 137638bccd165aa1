import type { Channel, Message, User } from "../stand-ins/discord/index.ts";
import type { Button, Embed, Select } from "../stand-ins/discord/schemas/message.ts";
import { oldestFirst, timeOf } from "../stand-ins/discord/snowflake.ts";
import { type Attachment, isEphemeral, MessageFlag } from "../stand-ins/discord/types.ts";
import { does } from "./action.ts";
import { discordMarkdown } from "./discord-markdown.ts";
import { type Html, html } from "./html.ts";
import { channelHref, linkTo } from "./links.ts";
import { nameOf, type Scene } from "./scene.ts";

/** A channel's messages, with the ephemeral ones that are for these people. */
export function seenIn({ discord }: Scene, channel: Channel, viewers: User[]): Message[] {
  const own = discord.guild.ephemerals.filter(
    ({ channelId, deleted, answers }) =>
      channelId === channel.id && !deleted && answers && viewers.includes(answers.user),
  );
  return [...discord.messages(channel), ...own].sort(oldestFirst);
}

/** `user` presses its buttons. `moderator`, if given, is offered the bot's context menus on it. */
export function messageView(scene: Scene, message: Message, user: User, moderator?: User): Html {
  const { id, author, answers, flags } = message;
  const onlyFor = isEphemeral(message) ? answers?.user : undefined;
  const thread = flags & MessageFlag.hasThread ? scene.discord.guild.channels.get(id) : undefined;
  const rows = message.components.map(
    (row) => html`<div class="row">${row.components.map((one) => control(scene, message, onlyFor ?? user, one))}</div>`,
  );
  return html`<article id="m${id}" class="message ${onlyFor && "ephemeral"}" aria-label="Message from ${nameOf(author)}">
    ${avatar(author)}
    <div class="said">
      <header>
        <b>${nameOf(author)}</b>${author.bot && html`<span class="app">APP</span>`}
        <small>${timeOf(id).toLocaleTimeString("en-GB", { timeStyle: "short" })}${message.editedAt && " · edited"}${answers?.name && ` · ${nameOf(answers.user)} used /${answers.name}`}</small>
        ${moderator && author.bot && !onlyFor && contextMenus(scene, message, moderator)}
      </header>
      ${flags & MessageFlag.loading ? html`<i>Thinking…</i>` : discordMarkdown(scene, message.content)}
      ${message.forward && html`<blockquote><i>Forwarded</i>${discordMarkdown(scene, message.forward.content)}</blockquote>`}
      ${!(flags & MessageFlag.suppressEmbeds) && message.embeds.map((embed) => embedView(scene, embed))}
      ${message.attachments.map(attachmentView)}
      ${rows}
      ${thread && html`<a class="mention" href="${channelHref(scene, thread)}">${thread.name} ›</a>`}
      ${onlyFor && html`<small>Only ${nameOf(onlyFor)} can see this</small>`}
    </div>
  </article>`;
}

function avatar(user: User): Html {
  const initial = nameOf(user).split("_").at(-1)?.[0]?.toUpperCase();
  const colour = user.bot ? "bot" : `hue${BigInt(user.id) % 4n}`;
  return html`<span class="avatar ${colour}" aria-hidden="true">${user.bot ? "🐞" : initial}</span>`;
}

function contextMenus({ discord }: Scene, message: Message, user: User): Html {
  const buttons = discord.guild.commands
    .filter(({ type }) => type === 3)
    .map(({ name }) => html`<button ${does({ do: "menu", user: user.id, ...idsOf(message), name })}>${name}</button>`);
  return html`<span class="menus">${buttons}</span>`;
}

function idsOf({ id, channelId }: Message): { channel: string; message: string } {
  return { channel: channelId, message: id };
}

function control(scene: Scene, message: Message, user: User, one: Button | Select): Html {
  const target = { user: user.id, ...idsOf(message), name: one.custom_id ?? "" };
  const disabled = one.disabled && html`disabled`;
  if (one.type === 3) {
    const label = one.placeholder ?? "Make a selection";
    return html`<form ${does({ do: "select", ...target })}>${selectView(one, "choice", label)}</form>`;
  }
  const label = [one.emoji?.name, one.label].filter(Boolean).join(" ");
  if (one.url) return html`<a class="button" ${linkTo(scene, one.url)}>${label}</a>`;
  return html`<button class="style${one.style}" ${disabled} ${does({ do: "click", ...target })}>${label}</button>`;
}

export function selectView(menu: Select, name: string, label: string): Html {
  const options = menu.options.map(
    (one) =>
      html`<option value="${one.value}" title="${one.description}" ${one.default && html`selected`}>${one.label}</option>`,
  );
  const several = menu.max_values > 1;
  return html`<select name="${name}" aria-label="${label}" ${several && html`multiple`} ${menu.disabled && html`disabled`}>
    ${!several && html`<option value="" hidden>${label}</option>`}${options}
  </select>`;
}

function embedView(scene: Scene, { author, title, description, fields, footer }: Embed): Html {
  return html`<div class="embed">
    ${author && html`<small>${author.name}</small>`}
    ${title && html`<b>${discordMarkdown(scene, title)}</b>`}
    ${description && html`<div>${discordMarkdown(scene, description)}</div>`}
    ${fields?.map(({ name, value }) => html`<div><b>${discordMarkdown(scene, name)}</b>${discordMarkdown(scene, value)}</div>`)}
    ${footer && html`<small>${footer.text}</small>`}
  </div>`;
}

function attachmentView({ name, data, contentType = "" }: Attachment): Html {
  if (contentType.startsWith("image/")) {
    return html`<img alt="${name}" src="data:${contentType};base64,${data.toString("base64")}">`;
  }
  return html`<details><summary>${name}</summary><pre>${data.toString("utf8", 0, 50_000)}</pre></details>`;
}
