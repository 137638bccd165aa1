import { exactly } from "../guard/pattern.ts";

/**
 * Removes values that production returned from text that a model wrote, as whole words in any case.
 * It cannot catch a paraphrase. One-character values stay, since they cannot be told from ordinary text.
 */
export function scrub(text: string, values: Iterable<string>): string {
  const forms = [...new Set([...values].flatMap(formsOf))].filter((form) => form.length > 1);
  if (forms.length === 0) return text;
  const any = forms.sort((a, b) => b.length - a.length).map(wholeWord);
  return text.replace(new RegExp(any.join("|"), "gi"), "[withheld]");
}

/** A model may repeat a value whole, or only a field of it, an id or address in it, or a number with separators. */
function formsOf(value: string): string[] {
  const fields = /^[{[(]/.test(value) ? value.replace(/"[^"]*":/g, "").split(/[{}[\](),"]/) : [];
  const marked = value.split(/[\s,;"'()[\]{}]+/).filter((word) => word.length >= 4 && /[\d@]/.test(word));
  const plain = [
    value,
    JSON.stringify(value).slice(1, -1),
    ...fields,
    ...marked.map((word) => word.replace(/\.$/, "")),
  ];
  return plain.flatMap((each) => {
    const form = each.trim();
    return /^-?\d{4,20}(?:\.\d+)?$/.test(form) ? [form, form.replace(/(?<!\.\d*)\B(?=(?:\d{3})+\b)/g, ",")] : [form];
  });
}

function wholeWord(form: string): string {
  const edge = (character: string): string => (/\d/.test(character) ? "\\d" : /[a-z]/i.test(character) ? "[a-z]" : "");
  const [before, after] = [edge(form.slice(0, 1)), edge(form.slice(-1))];
  return `${before && `(?<!${before})`}${exactly(form)}${after && `(?!${after})`}`;
}
