const passageLength = 1200;

/** A page's text in pieces that each make sense alone: by heading, then by paragraph, line or word. */
export function splitPage(page: string): { heading: string; text: string }[] {
  // Readers of the page see neither its front matter nor its comments, so players must not hear them.
  const visible = page
    .replace(/\r\n?/g, "\n")
    .replace(/^\ufeff?---\n[\s\S]*?\n---\n/, "")
    .replace(/<!--[\s\S]*?(?:-->|$)/g, "");
  const sections: { heading: string; lines: string[] }[] = [{ heading: "", lines: [] }];
  const trail: string[] = [];
  let fenced = false;
  for (const line of visible.split("\n")) {
    if (/^ {0,3}(?:```|~~~)/.test(line)) fenced = !fenced;
    const [, level, title] = (fenced ? null : line.match(/^(#{1,6}) (.{1,200})$/)) ?? [];
    if (level && title) {
      trail.length = level.length - 1;
      trail.push(title.trim());
      sections.push({ heading: trail.filter(Boolean).join(" > "), lines: [] });
    } else sections.at(-1)?.lines.push(line);
  }
  return sections.flatMap(({ heading, lines }) => pieces(lines.join("\n")).map((text) => ({ heading, text })));
}

function pieces(section: string): string[] {
  const found: string[] = [];
  for (let start = 0; start < section.length; ) {
    const window = section.slice(start, start + passageLength);
    const breaks = ["\n\n", "\n", ". ", "。", " "].map((mark) => window.lastIndexOf(mark) + 1);
    const end = (window.length === passageLength && breaks.find((at) => at > passageLength / 3)) || window.length;
    found.push(window.slice(0, end).trim().toWellFormed());
    start += end;
  }
  return found.filter((text) => text !== "");
}
