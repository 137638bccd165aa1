import { createHmac } from "node:crypto";
import type { Reply } from "../http.ts";
import type { Guild } from "./guild.ts";
import { snowflake } from "./snowflake.ts";
import type { Attachment, Upload } from "./types.ts";

export function attach(guild: Guild, channelId: string, uploads: Upload[]): Attachment[] {
  return uploads.map(({ name, data, contentType }) => {
    const attachment = { id: snowflake(), channelId, name, data: Buffer.from(data), contentType };
    guild.attachments.set(attachment.id, attachment);
    return attachment;
  });
}

export function signedUrl(guild: Guild, { channelId, id, name }: Attachment): string {
  const issued = Math.floor(Date.now() / 1000);
  const ex = (issued + 24 * 3600).toString(16);
  const path = `/attachments/${channelId}/${id}/${encodeURIComponent(name)}`;
  return `${guild.url}${path}?ex=${ex}&is=${issued.toString(16)}&hm=${signature(guild, id, ex)}&`;
}

export function download(guild: Guild, url: URL): Reply {
  const attachment = guild.attachments.get(url.pathname.split("/")[3] ?? "");
  const ex = url.searchParams.get("ex") ?? "";
  const fresh = Number.parseInt(ex, 16) * 1000 > Date.now();
  if (!attachment || !fresh || url.searchParams.get("hm") !== signature(guild, attachment.id, ex)) {
    return { status: 404, body: "This content is no longer available.", headers: { "content-type": "text/plain" } };
  }
  const headers = {
    "content-type": attachment.contentType ?? "application/octet-stream",
    "content-length": String(attachment.data.length),
  };
  return { status: 200, body: attachment.data, headers };
}

function signature(guild: Guild, id: string, ex: string): string {
  return createHmac("sha256", guild.signingKey).update(`${id} ${ex}`).digest("hex");
}
