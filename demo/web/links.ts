import type { Channel } from "../stand-ins/discord/index.ts";
import { type Html, html } from "./html.ts";
import type { Scene } from "./scene.ts";

export function channelHref({ discord }: Scene, channel: Channel): string {
  const inForum = Object.values(discord.ids.forums).includes(channel.parentId ?? channel.id);
  return `?${inForum ? "forum" : "team"}=${channel.id}`;
}

/** The channel that a link to discord.com names, and the message in it. */
export function linkedChannel({ discord }: Scene, url: string): { channel: Channel; messageId?: string } | undefined {
  const [, channelId = "", messageId] = /^https:\/\/discord\.com\/channels\/\d+\/(\d+)(?:\/(\d+))?$/.exec(url) ?? [];
  const channel = discord.guild.channels.get(channelId);
  return channel && { channel, messageId };
}

/** The attributes of a link. One to a stand-in stays inside the page. */
export function linkTo(scene: Scene, url: string): Html {
  const linked = linkedChannel(scene, url);
  if (linked) return html`href="${channelHref(scene, linked.channel)}${linked.messageId && `#m${linked.messageId}`}"`;
  const item = url.startsWith(`${scene.github.url}/`) && /\/(?:pull|issues)\/(\d+)/.exec(url)?.[1];
  return item ? html`href="?item=${item}"` : html`href="${url}" target="_blank" rel="noreferrer"`;
}
