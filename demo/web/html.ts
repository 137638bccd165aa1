import MarkdownIt from "markdown-it";

const { escapeHtml } = new MarkdownIt().utils;

/** Markup that is already safe. Any other value that enters a template is escaped. */
export class Html {
  readonly markup: string;

  constructor(markup: string) {
    this.markup = markup;
  }
}

type Part = Html | string | number | false | null | undefined | Part[];

export function html(strings: TemplateStringsArray, ...parts: Part[]): Html {
  return new Html(strings.reduce((before, text, index) => before + markupOf(parts[index - 1]) + text));
}

function markupOf(part: Part): string {
  if (part instanceof Html) return part.markup;
  if (Array.isArray(part)) return part.map(markupOf).join("");
  return part === false ? "" : escapeHtml(String(part ?? ""));
}
