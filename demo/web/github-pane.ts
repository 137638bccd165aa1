import type { IssueView, PullView } from "../stand-ins/github/index.ts";
import { does } from "./action.ts";
import { githubMarkdown } from "./github-markdown.ts";
import { type Html, html } from "./html.ts";
import type { Scene, View } from "./scene.ts";

type Item = IssueView | PullView;

export function githubPane(scene: Scene, view: View, pulls: PullView[]): Record<string, Html> {
  const { github } = scene;
  const items: Item[] = [...pulls.toReversed(), ...github.issues().toReversed()];
  const open = items.find(({ number }) => number === view.item);
  const entry = (item: Item): Html =>
    html`<a href="?item=${item.number}" aria-current="${String(item === open)}">
      ${badge(item)}<span class="name">${item.title}</span><small>#${item.number}</small>
    </a>`;
  const { releases } = github.site;
  const waiting = pulls.length > 0 ? "Pick a pull request to read it." : "Draft pull requests will appear here.";
  return {
    repository: html`<b>${github.repo}</b> as maintainer`,
    items: html`${items.map(entry)}`,
    "item-title": html`${open && heading(open)}`,
    "item-body": open ? conversation(scene, open) : html`<p class="empty">${waiting}</p>`,
    diff: html`${
      open &&
      "diff" in open &&
      open.diff
        .split(/^(?=diff --git )/m)
        .filter(Boolean)
        .map(fileDiff)
    }`,
    "release-form": html`<form ${does({ do: "release" })}>
      <small>${releases.length > 0 ? `Latest release: ${releases.at(-1)?.tag}` : "No releases yet"}</small>
      <input name="tag" aria-label="Version" value="v1.${releases.length + 1}.0" required>
      <button>Publish release</button>
    </form>`,
  };
}

function badge(item: Item): Html {
  const state = stateOf(item);
  return html`<span class="badge ${state.toLowerCase()}">${state}</span>`;
}

function stateOf(item: Item): string {
  if ("merged" in item && item.merged) return "Merged";
  if (!item.open) return "Closed";
  if (!("draft" in item)) return "Issue";
  return item.draft ? "Draft" : "Open";
}

function heading(item: Item): Html {
  const pull = "branch" in item ? item : undefined;
  return html`<div>
      <h3>${item.title} <span>#${item.number}</span></h3>
      <p>${badge(item)}${pull && html`<code class="branch">${pull.branch}</code>`}${item.labels.map((name) => html`<span class="tag">${name}</span>`)}</p>
    </div>
    ${pull?.open && html`<button class="style3" ${does({ do: "merge", number: pull.number })}>Merge</button>`}`;
}

function conversation(scene: Scene, { body, comments }: Item): Html {
  const remarks = comments.map(
    (one) => html`<div class="markdown comment"><b>${one.author}</b>${githubMarkdown(scene, one.body)}</div>`,
  );
  return html`<div class="markdown">${githubMarkdown(scene, body)}</div>${remarks}`;
}

const lineKinds: Record<string, string> = { "+": "added", "-": "removed", "@": "hunk" };

function fileDiff(text: string): Html {
  const [header = "", ...hunks] = text.trimEnd().split(/^(?=@@)/m);
  const lines = hunks.join("").split("\n");
  const tally = (sign: string): number => lines.filter((line) => line.startsWith(sign)).length;
  return html`<section class="file">
    <h4><span>${/ "?b\/(.*?)"?$/m.exec(header)?.[1]}</span><ins>+${tally("+")}</ins><del>−${tally("-")}</del></h4>
    ${lines.map((line) => html`<div class="${lineKinds[line.charAt(0)]}">${line}</div>`)}
  </section>`;
}
