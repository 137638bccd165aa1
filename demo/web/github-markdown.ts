import MarkdownIt from "markdown-it";
import { Html, html } from "./html.ts";
import { linkTo } from "./links.ts";
import type { Scene } from "./scene.ts";

const markdown = new MarkdownIt({ linkify: true, breaks: true }).disable("image");
markdown.renderer.rules.link_open = (tokens, index, _options, env) =>
  html`<a ${linkTo(env?.scene as Scene, String(tokens[index]?.attrGet("href")))}>`.markup;

// Raw HTML stays text, except for the receipt's folds and the bot's hidden markers.
markdown.block.ruler.before("paragraph", "fold", (state, line) => {
  const text = state.getLines(line, line + 1, 0, false).trim();
  const [matched, summary] = /^(?:<details><summary>(.*)<\/summary>|<\/details>|<!--.*-->)$/.exec(text) ?? [];
  if (!matched) return false;
  const closing = matched === "</details>" ? matched : "";
  state.push("html_block", "", 0).content = summary ? html`<details><summary>${summary}</summary>`.markup : closing;
  state.line = line + 1;
  return true;
});

export function githubMarkdown(scene: Scene, text: string): Html {
  return new Html(markdown.render(text, { scene }));
}
