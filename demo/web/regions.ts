import type { PullView } from "../stand-ins/github/index.ts";
import { playerPane, teamPane } from "./discord-panes.ts";
import { githubPane } from "./github-pane.ts";
import { type Html, html } from "./html.ts";
import { type Scene, type View, viewOf } from "./scene.ts";

/** The markup of every changing part of the page, by the id of the element that holds it. */
export async function regions(scene: Scene, query: URLSearchParams): Promise<Record<string, string>> {
  const pulls = await scene.github.pulls();
  const view = viewOf(scene, query);
  const all = {
    banner: scene.live
      ? html`<b>The model is real, at your cost.</b> Discord and GitHub are local stand-ins.`
      : html`<b>The model is scripted.</b> The bot, git and the tests are real. Discord and GitHub are local stand-ins.`,
    steps: steps(scene, view, pulls),
    ...playerPane(scene, view),
    ...teamPane(scene, view),
    ...githubPane(scene, view, pulls),
  };
  return Object.fromEntries(Object.entries(all).map(([id, { markup }]) => [id, markup]));
}

function steps({ discord, github }: Scene, view: View, pulls: PullView[]): Html {
  const done = {
    "Post a report": discord.threads(discord.ids.forums.bugs).length > 0,
    "/bugbot run": pulls.length > 0,
    "Open the PR": pulls.some(({ number, merged }) => number === view.item || merged),
    "Merge and release": pulls.some(({ merged }) => merged) && github.site.releases.length > 0,
  };
  const next = Object.values(done).indexOf(false);
  return html`${Object.entries(done).map(
    ([name, isDone], index) =>
      html`<li class="${isDone && "done"}" aria-current="${index === next ? "step" : "false"}">${name}</li>`,
  )}`;
}
