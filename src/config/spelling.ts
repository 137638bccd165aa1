import { distance } from "fastest-levenshtein";

/** The name that was most likely meant, if any is close. Letter case, hyphens and underscores count for nothing. */
export function nearest(written: string, names: readonly string[]): string | undefined {
  const plain = (name: string): string => name.toLowerCase().replace(/[\s_-]/g, "");
  const typed = plain(written);
  const gap = (name: string): number => distance(typed, plain(name));
  // A shortened name, such as testTimeout without its unit, is close however much is missing.
  const shortened = (name: string): boolean => typed.length > 2 && plain(name).startsWith(typed);
  const close = names.filter((name) => gap(name) <= (typed.length > 3 ? 2 : 1) || shortened(name));
  return close.sort((a, b) => gap(a) - gap(b))[0];
}
