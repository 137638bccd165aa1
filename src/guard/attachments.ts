import { disableTypes, imageSize, types } from "image-size";
import { oneLine, storable } from "../platform/text.ts";
import type { Image } from "../workshop/contract.ts";
import { isListed } from "./hosts.ts";
import { maskTokens } from "./mask.ts";

/** For one message. The model's API takes 10 MB of base64 and 8000 pixels a side per image, and 32 MB a request. */
export const attachmentLimits = {
  files: 10,
  imageBytes: 7_000_000,
  allImageBytes: 15_000_000,
  imageSide: 8000,
  textBytes: 200_000,
} as const;

type Unread = "too-large" | "unreadable";
interface Attachment {
  filename: string;
  size: number;
  url: string;
}

const mediaTypes: Record<string, Image["mediaType"]> = {
  png: "image/png",
  jpg: "image/jpeg",
  gif: "image/gif",
  webp: "image/webp",
};
const redirects = 3;
const downloadMs = 30_000;

/** What it returns is not screened yet, file names included. Throws when a download may work on a later try. */
export async function readAttachments(
  files: Attachment[],
  hosts: string[],
): Promise<{ text: string; images: Image[]; unread: Unread[] }> {
  const texts: string[] = [];
  const images: Image[] = [];
  const unread: Unread[] = [];
  const room = { text: attachmentLimits.textBytes as number, image: attachmentLimits.allImageBytes as number };
  for (const [index, file] of files.entries()) {
    const fits = index < attachmentLimits.files && file.size <= attachmentLimits.imageBytes;
    const bytes = fits ? await download(file.url, hosts) : "too-large";
    if (typeof bytes === "string") {
      unread.push(bytes);
      continue;
    }
    const content = asImage(bytes) ?? asText(bytes);
    if (!content) unread.push("unreadable");
    else if (
      bytes.length > room[content.kind] ||
      (content.kind === "image" && content.side > attachmentLimits.imageSide)
    )
      unread.push("too-large");
    else {
      room[content.kind] -= bytes.length;
      if (content.kind === "image") images.push({ mediaType: content.mediaType, base64: bytes.toString("base64") });
      else texts.push(`Attached file ${JSON.stringify(oneLine(maskTokens(file.filename), 100))}:\n${content.text}`);
    }
  }
  return { text: maskTokens(storable(texts.join("\n\n"))), images, unread };
}

async function download(address: string, hosts: string[], hops: number = 0): Promise<Buffer | Unread> {
  const url = URL.parse(address);
  if (!url || !isListed(url, hosts) || hops > redirects) return "unreadable";
  const response = await fetch(url, { redirect: "manual", signal: AbortSignal.timeout(downloadMs) });
  if (!response.ok) {
    await response.body?.cancel();
    const { status } = response;
    if (status >= 500 || status === 408 || status === 429) throw new Error(`${url.host} answered HTTP ${status}.`);
    const next = response.headers.get("location");
    return next ? download(URL.parse(next, url)?.href ?? "", hosts, hops + 1) : "unreadable";
  }
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of response.body ?? []) {
    size += chunk.length;
    if (size > attachmentLimits.imageBytes) return "too-large";
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

function asImage(bytes: Buffer): { kind: "image"; mediaType: Image["mediaType"]; side: number } | null {
  // A stranger's bytes meet only the four parsers that we need.
  disableTypes(types.filter((type) => !mediaTypes[type]));
  try {
    const { type = "", width, height } = imageSize(bytes);
    const mediaType = mediaTypes[type];
    return mediaType && width > 0 && height > 0 ? { kind: "image", mediaType, side: Math.max(width, height) } : null;
  } catch {
    return null;
  }
}

function asText(bytes: Buffer): { kind: "text"; text: string } | null {
  try {
    return { kind: "text", text: new TextDecoder("utf-8", { fatal: true }).decode(bytes) };
  } catch {
    return null;
  }
}
