import { literal } from "../discord/escape.ts";
import { invisible } from "../guard/letters.ts";
import { maskTokens } from "../guard/mask.ts";
import { findInternals } from "./checks/internals.ts";
import { findBadLink } from "./checks/links.ts";
import { findHandle, findMention, findMisplacedSlot, slot } from "./checks/names.ts";
import { findTerm } from "./checks/terms.ts";

export interface ReplyRules {
  linkHosts: string[];
  terms: string[];
  secrets: string[];
  repo: string;
  /** Known handles, which a model must not write itself. */
  handles?: string[];
}

export const holdsASecret = "It holds a secret or a token.";

const messageLimit = 2000;
// A Discord name has up to 32 characters. Each takes at most two units, as an emoji or with its backslash.
const longestHandle: string = "x".repeat(64);

/** Rules 21, 22 (terms) and 24. Returns the finding, for the team's eyes, or null. `draft` still holds {player}. */
export function checkReply(draft: string, rules: ReplyRules): string | null {
  const shown = rendered(draft);
  // First, because after any other finding the team is shown the draft.
  const bare = (text: string): string => rendered(text).replaceAll("_", "");
  const known = rules.secrets.map(bare).some((secret) => secret !== "" && bare(draft).includes(secret));
  if (known || [draft, shown].some((text) => maskTokens(text) !== text)) return holdsASecret;

  const { length } = draft.replaceAll(slot, longestHandle);
  if (length > messageLimit) return `It could be ${length} characters long. The limit is ${messageLimit}.`;
  if (shown.trim() === "") return "It is empty.";
  if (/[\u202d\u202e]/.test(draft)) return "It holds a character that reverses text.";
  for (const text of [draft, shown]) {
    const finding = findBadLink(text, rules.linkHosts, rules.repo) ?? findMention(text) ?? findInternals(text);
    if (finding) return finding;
  }
  return findTerm(draft, rules.terms) ?? findMisplacedSlot(draft) ?? findHandle(draft, rules.handles ?? []);
}

/** Rule 24. Discord shows the handle exactly as it is spelt. */
export function fillHandle(draft: string, handle: string): string {
  return draft.split(slot).join(literal(handle));
}

/** Roughly what a reader sees: markup and invisible characters can split a word without hiding it. */
function rendered(text: string): string {
  return text
    .normalize("NFKC")
    .replace(invisible, "")
    .replace(/\\(?=[^\p{L}\p{N}\s])|[*~|`]|__|(?<![\p{L}\p{N}])_|_(?![\p{L}\p{N}])/gu, "");
}
