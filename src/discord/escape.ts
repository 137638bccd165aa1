import { clip } from "../platform/text.ts";

/**
 * Text that Discord shows as written: no markup, mention, link or heading. At most twice as long.
 * Discord drops a backslash before any punctuation. Its own `escapeMarkdown` leaves mentions and quotes intact.
 */
export function literal(text: string): string {
  return (
    text
      .replace(/[\\*_~|`[\]<]|(?<=<)[@#]|:(?=\/|[\w+-]+:)|(?<=www|discord|discordapp)\.(?=\w)/gi, "\\$&")
      .replace(/^([ \t]*)([#>+-])/gm, "$1\\$2")
      .replace(/^([ \t]*\d+)\.(?=\s|$)/gm, "$1\\.")
      // These two ping even after a backslash.
      .replace(/@(?=everyone|here)/g, "@\u200b")
  );
}

/** A code block of at most `limit` characters, fences included, that the text cannot close. */
export function codeBlock(text: string, limit: number): string {
  const fence = "```";
  return `${fence}\n${clip(text.replace(/`(?=`)/g, "`\u200b"), limit - 2 * (fence.length + 1))}\n${fence}`;
}

/** A message as its reader saw it, for quoting through `literal` again. */
export function unescaped(markdown: string): string {
  return markdown.replace(/\\([^\p{L}\p{N}\s])/gu, "$1");
}
