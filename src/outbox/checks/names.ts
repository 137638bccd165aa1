import { exactly } from "../../guard/pattern.ts";
import { webLink } from "./links.ts";

export const slot = "{player}";

// An email address and a package such as @studio/client are not mentions.
const mention =
  /<(?:@[!&]?|#|id:|\/[^<>:]+:)[^\s<>]+>|@(?:everyone|here)|(?<![\w./+-])@[\p{L}\p{N}_{][\w.}-]*(?![\w./}-])/u;

export function findMention(text: string): string | null {
  const found = text.match(mention);
  return found && `It holds a mention: ${found[0]}`;
}

/** In code or a link, and after a backslash, the escapes in a handle would show or would not work. */
export function findMisplacedSlot(draft: string): string | null {
  const verbatim = [...(draft.match(/(`+)[\s\S]*?\1/g) ?? []), ...(draft.match(webLink) ?? [])];
  const misplaced =
    verbatim.some((part) => part.includes(slot)) || /(?:[\\<]|www\.|discord\.gg\/)\{player\}/i.test(draft);
  return misplaced ? "It puts the player's name inside code or a link, where it would not show as written." : null;
}

export function findHandle(draft: string, handles: string[]): string | null {
  const text = draft.replaceAll(slot, " ").replaceAll("\\", "");
  const found = handles.find((handle) => /\p{L}/u.test(handle) && asName(handle).test(text));
  return found ? `It writes the name ${found} itself. Code fills in names.` : null;
}

/** A handle such as "pilot" is also a word, so it counts only where it addresses someone. */
function asName(handle: string): RegExp {
  const whole = `(?<![\\p{L}\\p{N}])${exactly(handle)}(?![\\p{L}\\p{N}])`;
  if (/^\p{Ll}+$/u.test(handle)) return new RegExp(`${whole}[,!]`, "iu");
  return new RegExp(whole, /^\p{Lu}\p{Ll}*$/u.test(handle) ? "u" : "iu");
}
