import { invisible, unaccented, withoutLookAlikes } from "./letters.ts";
import { maskTokens } from "./mask.ts";

/** Returns the readings that it finds, in time linear in the text. */
type Reader = (text: string) => string[];

const readers: Record<string, Reader> = {
  "without its invisible characters": (text) =>
    linesWith(text, (line) => line.replace(emojiGlue, "").search(invisible) >= 0).map((line) =>
      line.replace(invisible, ""),
    ),
  "written in invisible tag characters": (text) => [
    runs(text, /[\u{e0020}-\u{e007e}]/gu)
      .map((tag) => String.fromCodePoint(codeOf(tag) - 0xe0000))
      .join(""),
  ],
  "written in invisible variation selectors": (text) =>
    runs(text, /\p{Variation_Selector}{4,}/gu).map((run) =>
      readable(Buffer.from([...run].map(codeOf).map((code) => (code > 0xffff ? code - 0xe0100 + 16 : code - 0xfe00)))),
    ),
  "shown backwards by a direction override": (text) =>
    runs(text, /(?<=\u202e)[^\u202c\u202e\n]+/g).map((run) => [...run].reverse().join("")),
  "with look-alike letters made plain": (text) =>
    linesWith(text, (line) => disguised.test(line)).map((line) => withoutLookAlikes(unaccented(line))),
  "in an HTML comment": (text) => runs(text, /<!--[\s\S]*?(?:-->|$)/g).map((run) => run.replace(/^<!--|-->$/g, "")),
  // A block may be wrapped over lines, and may have a word or a path stuck to its front.
  "decoded from base64": (text) =>
    runs(text, /[\w+/-]{16,}(?:\r?\n[\w+/-]{4,})*/g)
      .flatMap((run) => (run.includes("\n") ? [run, ...run.split(/\r?\n/)] : [run]))
      .flatMap((run) => [0, 1, 2, 3].map((skip) => readable(Buffer.from(run.slice(skip), "base64")))),
  "decoded from hex": (text) =>
    runs(text, /(?:(?:0x|\\x)?[0-9a-f]{2}[ ,:]{0,2}){8,}/gi).map((run) =>
      readable(Buffer.from(run.replace(/0x|\\x|[ ,:]/gi, ""), "hex")),
    ),
  "with percent codes and escapes decoded": (text) =>
    linesWith(text, (line) => line.search(escapes) >= 0).map((line) => line.replace(escapes, unescaped)),
};

const emojiGlue = /(?<=\p{Emoji})\ufe0f?\u200d(?=\p{Emoji})|(?<=\p{Emoji})\ufe0f/gu;
const disguised =
  /[a-z][\p{sc=Cyrillic}\p{sc=Greek}]|[\p{sc=Cyrillic}\p{sc=Greek}][a-z]|[ᴀ-ᴢⒶ-ⓩＡ-Ｚａ-ｚ\u{1d400}-\u{1d7ff}]|\p{M}{3}/iu;
const escapes = /(?:(?:%|\\x)[0-9a-f]{2})+|\\u[0-9a-f]{4}|\\u\{[0-9a-f]{1,5}\}|&#x[0-9a-f]{1,5};|&#\d{1,6};/gi;

/**
 * What a model could read in this text that a person would not see. It judges nothing: logs and links are full of
 * innocent encodings. Nothing is left out for length, or decoys could push a payload off the end.
 */
export function reveal(text: string): string[] {
  const outer = readings(text);
  const inner = readings([...outer.keys()].join("\n"));
  return [...outer, ...[...inner].filter(([reading]) => !outer.has(reading))].map(
    ([reading, how]) => `${how}: ${maskTokens(reading)}`,
  );
}

function readings(text: string): Map<string, string> {
  const found = Object.entries(readers).flatMap(([how, read]) => read(text).map((each) => [each.trim(), how] as const));
  return new Map(found.filter(([reading]) => reading !== ""));
}

function runs(text: string, pattern: RegExp): string[] {
  return text.match(pattern) ?? [];
}

function linesWith(text: string, test: (line: string) => boolean): string[] {
  return text.split("\n").filter(test);
}

function codeOf(character: string): number {
  return character.codePointAt(0) ?? 0;
}

/** Hashes and ids decode too, but to noise. */
function readable(bytes: Buffer): string {
  const text = bytes.toString();
  const clean = text.replace(/[^\P{Cc}\s]|\ufffd/gu, "");
  return clean.length >= 8 && clean.length >= text.length * 0.9 ? clean : "";
}

function unescaped(code: string): string {
  if (/^(?:%|\\x)/i.test(code)) return Buffer.from(code.replace(/%|\\x/gi, ""), "hex").toString();
  return String.fromCodePoint(Number.parseInt(code.replace(/[^0-9a-f]/gi, ""), /^&#\d/.test(code) ? 10 : 16));
}
