/** A regular expression's source that matches exactly this text. Node 20 has no `RegExp.escape`. */
export function exactly(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");
}
