import { clip } from "../platform/text.ts";

/** GitHub takes 65,536 characters; the rest is room for the marker. */
const bodyLimit = 64_000;
const markerLine = /^<!-- bugbot:(\S*) -->$/gm;

export interface Authored {
  user: { login: string; type?: string } | null;
  body?: string | null;
}

/** Ends a body with a hidden marker by which the bot finds it again. */
export function marked(body: string, marker: string): string {
  return `${clip(body, bodyLimit)}\n\n<!-- bugbot:${encodeURIComponent(marker)} -->`;
}

/** A token may belong to a person who also writes by hand, so its login alone proves nothing. An App's does. */
export function isOurs(item: Authored, login: string): boolean {
  return item.user?.login === login && (item.user.type === "Bot" || markerOf(item) !== undefined);
}

/** Anyone can paste a marker, so it counts only on what the bot wrote. */
export function bears(item: Authored, login: string, marker: string): boolean {
  return isOurs(item, login) && markerOf(item) === encodeURIComponent(marker);
}

/** The last one, since text that the bot quotes comes before its own. */
function markerOf({ body }: Authored): string | undefined {
  return [...(body ?? "").matchAll(markerLine)].at(-1)?.[1];
}
