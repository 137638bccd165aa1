import { unescape as percentDecoded } from "node:querystring";
import { invisible, unaccented, unspaced, withoutLookAlikes } from "../../guard/letters.ts";
import { exactly } from "../../guard/pattern.ts";
import { slot } from "./names.ts";

// No space or apostrophe inside a word, or "at one" would match Atone and "he'll" Hell.
const insideWord = String.raw`[^\p{L}\p{N}\s'’]{0,4}`;
const betweenWords = String.raw`[^\p{L}\p{N}]{0,12}`;
const betweenSpeltLetters = String.raw`[^\p{L}\p{N}]{1,4}`;
const letter = String.raw`[\p{L}--[${unspaced}]]`;

/** Rule 22: the first of the owner's terms that a reader could make out in the draft. */
export function findTerm(draft: string, terms: string[]): string | null {
  const text = draft.replaceAll(slot, " ");
  const readings = [percentDecoded(text), text.replace(/\]\([^)]*\)/g, "]")];
  // Look-alikes are tried apart from case: Greek Ν passes for N, but its lower case passes for v.
  const views = [folded, (each: string): string => folded(withoutLookAlikes(unaccented(each)))].map((fold) => ({
    fold,
    text: readings.map(fold).join("\n"),
  }));
  const found = terms.find((term) => views.some(({ fold, text }) => patternOf(fold(term))?.test(text)));
  return found ? `It holds the secret term "${found}".` : null;
}

/** One case, no accents, and one "*" for each run of markup or invisible characters. */
function folded(text: string): string {
  return unaccented(text.replace(invisible, "*").toLowerCase().toUpperCase().toLowerCase())
    .replaceAll("ς", "σ")
    .replace(/[*_~|`\\[\]]+/g, "*")
    .replace(/\s+/g, " ");
}

function patternOf(term: string): RegExp | null {
  const words = (term.match(/[^\s*'’-]+/g) ?? []).map((word) => [...word]);
  const characters = words.flat();
  const [first, last] = [characters[0], characters.at(-1)];
  if (!first || !last) return null;
  const written = words.map((word) => word.map(exactly).join(insideWord)).join(betweenWords);
  const spelt = characters.map(exactly).join(betweenSpeltLetters);
  const [before, after] = [sameKind(first), sameKind(last)];
  return new RegExp(`${before && `(?<!${before})`}(?:${written}|${spelt})${after && `(?:e?s)?(?!${after})`}`, "v");
}

const isLetter = new RegExp(letter, "v");

/** What would make this end of a term part of a longer word or number. */
function sameKind(edge: string): string {
  if (/\d/.test(edge)) return "\\d";
  return isLetter.test(edge) ? letter : "";
}
