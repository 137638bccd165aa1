/** Shorter runs are the game's own terms, which any description has to share with the report. */
const quoteWords = 8;
const word = /[\p{L}\p{N}']+/gu;

/** Cuts every long run of words that is copied from a source. A player's text may not be published without their say-so. */
export function withoutQuotes(text: string, sources: string[]): string {
  const runAt = (words: string[], index: number): string =>
    words
      .slice(index, index + quoteWords)
      .join(" ")
      .toLowerCase();
  const known = new Set(
    sources.flatMap((source) => {
      const words = source.match(word) ?? [];
      return words.slice(quoteWords - 1).map((_, index) => runAt([...words.slice(index, index + quoteWords)], 0));
    }),
  );
  const words = [...(text.match(word) ?? [])];
  let index = -1;
  let quotedUntil = 0;
  const marked = text.replace(word, (found: string): string => {
    if (known.has(runAt(words, ++index))) quotedUntil = index + quoteWords;
    return index < quotedUntil ? "\0" : found;
  });
  return marked.replace(/\0(?:[^\p{L}\p{N}\0]*\0)*/gu, "[…]");
}
