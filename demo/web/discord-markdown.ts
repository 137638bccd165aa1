import MarkdownIt from "markdown-it";
import { Html, html } from "./html.ts";
import { channelHref, linkedChannel, linkTo } from "./links.ts";
import { nameOf, type Scene } from "./scene.ts";

// Discord's inline marks are close to CommonMark's. Its blocks are not: each ends with its line.
const markdown = new MarkdownIt({ linkify: true }).disable(["image", "entity"]);
markdown.linkify.set({ fuzzyLink: false, fuzzyEmail: false });
const { rules } = markdown.renderer;
rules.strong_open = (tokens, index) => (tokens[index]?.markup === "__" ? "<u>" : "<strong>");
rules.strong_close = (tokens, index) => (tokens[index]?.markup === "__" ? "</u>" : "</strong>");
rules.link_open = (tokens, index, _options, env) => {
  const scene = env?.scene as Scene;
  const url = String(tokens[index]?.attrGet("href"));
  const label = tokens[index + 1];
  const channel = label?.content === url && linkedChannel(scene, url)?.channel;
  if (!channel) return html`<a ${linkTo(scene, url)}>`.markup;
  label.content = `#${channel.name}`;
  return html`<a class="mention" ${linkTo(scene, url)}>`.markup;
};

markdown.inline.ruler.before("autolink", "mention", (state, silent) => {
  const [matched, kind, id, style] = /^<(@[!&]?|#|t:)(\d{1,20})(?::(\w))?>/.exec(state.src.slice(state.pos)) ?? [];
  if (!matched || !kind || !id) return false;
  const shown = kind === "t:" ? time(new Date(Number(id) * 1000), style) : mention(state.env.scene as Scene, kind, id);
  if (!silent) state.push("html_inline", "", 0).content = shown.markup;
  state.pos += matched.length;
  return true;
});

function mention(scene: Scene, kind: string, id: string): Html {
  const { channels, users, roles } = scene.discord.guild;
  const channel = channels.get(id);
  if (kind === "#" && channel)
    return html`<a class="mention" href="${channelHref(scene, channel)}">#${channel.name}</a>`;
  const user = users.get(id);
  return html`<span class="mention">${kind[0]}${user ? nameOf(user) : (roles.get(id)?.name ?? "unknown")}</span>`;
}

const timeStyles: Record<string, Intl.DateTimeFormatOptions> = {
  t: { timeStyle: "short" },
  T: { timeStyle: "medium" },
  d: { dateStyle: "short" },
  D: { dateStyle: "long" },
  f: { dateStyle: "long", timeStyle: "short" },
  F: { dateStyle: "full", timeStyle: "short" },
};

function time(at: Date, style: string = "f"): Html {
  const relative = style === "R" && !Number.isNaN(at.getTime());
  return html`<time>${relative ? fromNow(at) : at.toLocaleString("en-GB", timeStyles[style])}</time>`;
}

function fromNow(at: Date): string {
  const seconds = (at.getTime() - Date.now()) / 1000;
  const units = [
    ["day", 86_400],
    ["hour", 3600],
    ["minute", 60],
  ] as const;
  const [unit, size] = units.find(([, length]) => Math.abs(seconds) >= length) ?? ["second", Infinity];
  return new Intl.RelativeTimeFormat("en-GB", { numeric: "auto" }).format(Math.round(seconds / size), unit);
}

const lineStyles: Record<string, string> = {
  "-#": "subtext",
  "#": "h1",
  "##": "h2",
  "###": "h3",
  "-": "item",
  "*": "item",
};

function line(scene: Scene, text: string): Html {
  if (text.startsWith("> ")) return html`<blockquote>${line(scene, text.slice(2).replace(/^>/, "\\>"))}</blockquote>`;
  const [marker = "", mark = ""] = /^ *(-#|#{1,3}|[-*]) /.exec(text) ?? [];
  const inline = new Html(markdown.renderInline(text.slice(marker.length), { scene }));
  return html`<div class="line ${lineStyles[mark]}">${inline}</div>`;
}

function prose(scene: Scene, text: string): Html[] {
  const quoted = text.replace(/^>>> ([\s\S]*)/m, (_all, rest: string) => rest.replace(/^/gm, "> "));
  return text ? quoted.split("\n").map((one) => line(scene, one)) : [];
}

export function discordMarkdown(scene: Scene, text: string): Html {
  const parts = text.split(/\n?(?<!\\)```(?:\w*\n)?([\s\S]+?)\n?```\n?/);
  return html`${parts.map((part, index) => (index % 2 ? html`<pre>${part}</pre>` : prose(scene, part)))}`;
}
