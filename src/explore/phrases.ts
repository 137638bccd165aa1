import { exactly } from "../guard/pattern.ts";

/** Matches any of the phrases, whatever their case and spacing. With no phrases it matches nothing. */
export function anyOf(phrases: string[]): RegExp {
  const longestFirst = phrases.toSorted((a, b) => b.length - a.length);
  // Playwright puts patterns into selectors, where a bare quote would end them.
  const sources = longestFirst.map((phrase) =>
    exactly(phrase)
      .replace(/["'`>]/g, (mark) => `\\x${mark.charCodeAt(0).toString(16)}`)
      .replace(/\s+/g, "\\s+"),
  );
  return new RegExp(sources.join("|") || "(?!)", "i");
}
