import { stripVTControlCharacters } from "node:util";

const gap = "\u200b";

/** Control characters, direction overrides and tag characters: all can hide text from a reviewer. */
const hidden = /(?![\n\t])\p{Cc}|[\u200b\u202a-\u202e\u2060-\u2069\ufeff\u{e0000}-\u{e007f}]/gu;

/** Each match ends where a zero-width space stops GitHub from acting on the text. */
const live = new RegExp(
  [
    /@(?=\S)/, // mentions, addresses, owner/repo@commit
    /(?:#|GH-|\/(?:issues|pull|discussions)\/)(?=\d)/, // back-links, and so closing keywords too
    /:(?=\/\/)|www(?=\.)/, // bare links
    /\[(?=\s*(?:skip|ci|no|actions)[\s_-])|skip-(?=checks)|NO_(?=CI)/, // requests to skip CI
    /<(?=!--)/, // the bot's own markers
  ]
    .map((pattern: RegExp): string => pattern.source)
    .join("|"),
  "gi",
);

/** Needed inside code fences too: a repository may copy a pull request's body into its squash commit. */
function defuse(text: string): string {
  return stripVTControlCharacters(text.toWellFormed()).replace(hidden, "").replace(live, `$&${gap}`);
}

/** Prose for an issue, pull request or comment. It shows as written, and keeps its line breaks. */
export function inert(text: string): string {
  return defuse(text)
    .replace(/[\\`*_~[\]<>&|$]/g, "\\$&")
    .replace(/^[^\S\n]+/gm, "")
    .replace(/^(?=[#+=:-])|(?<=^\d+)(?=[.)](?:\s|$))/gm, "\\");
}

/** A code block holding at most `limit` characters. Longer text loses its middle, since a verdict comes last. */
export function fenced(text: string, limit: number): string {
  // Runs of backticks are kept short so that one fixed fence always holds.
  const safe = defuse(text)
    .replace(/``(?=`)/g, `$&${gap}`)
    .trimEnd();
  return `\`\`\`text\n${bothEnds(safe, limit)}\n\`\`\``;
}

function bothEnds(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const cut = "\n…\n";
  const half = Math.max(0, Math.floor((limit - cut.length) / 2));
  return `${text.slice(0, half)}${cut}${text.slice(text.length - half)}`.toWellFormed();
}

/** One line for a commit message or a title, where Markdown has no meaning. The caller sets the length. */
export function commitLine(text: string): string {
  return defuse(text.replace(/\s/g, " ")).replace(/ +/g, " ").trim();
}
