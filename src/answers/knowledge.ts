import { setImmediate as breathe } from "node:timers/promises";
import MiniSearch from "minisearch";
import type { Settings } from "../config/settings.ts";
import { unaccented, unspaced } from "../guard/letters.ts";
import { splitPage } from "./passages.ts";

type Links = Settings["knowledge"]["links"];

/** It does not carry its file's path, so that no model can repeat one. */
export interface Passage {
  heading: string;
  text: string;
  /** The public page, where the owner set one. */
  url: string | null;
}

const passagesFound = 8;
const searchTerms = 60;
const longestPage = 1_000_000;
/** Buttons must be acknowledged while a large manual is being indexed. */
const longestStretchMs = 10;

/** What the owner listed as fit for players, in searchable passages. Build it once for each commit. */
export class Knowledge {
  readonly #passages: Passage[] = [];
  readonly #index = new MiniSearch<{ id: number; name: string; heading: string; text: string }>({
    fields: ["name", "heading", "text"],
    tokenize: terms,
  });

  private constructor() {}

  static async of(files: { path: string; text: string }[], links: Links): Promise<Knowledge> {
    const knowledge = new Knowledge();
    let rested = performance.now();
    for (const file of files) {
      const url = publicPage(file.path, links);
      const name = file.path.replace(/^.*\/|\.\w+$/g, "");
      for (const piece of splitPage(file.text.slice(0, longestPage))) {
        knowledge.#index.add({ id: knowledge.#passages.length, name, ...piece });
        knowledge.#passages.push({ ...piece, url });
        if (performance.now() - rested < longestStretchMs) continue;
        await breathe();
        rested = performance.now();
      }
    }
    return knowledge;
  }

  /** The best few passages, best first. */
  search(query: string): Passage[] {
    return this.#index
      .search(query, {
        tokenize: (text) => [...new Set(terms(text))].slice(0, searchTerms),
        boost: { heading: 2 },
        prefix: (term) => term.length >= 4 || hasUnspaced.test(term),
        fuzzy: (term) => (term.length >= 6 ? 1 : false),
      })
      .slice(0, passagesFound)
      .flatMap(({ id }) => this.#passages[id] ?? []);
  }
}

/** The hosts of the public pages. The outbox must allow them, or no answer with a link could post. */
export function knowledgeHosts(links: Links): string[] {
  return [...new Set(Object.values(links).map((url) => new URL(url).host))];
}

const hasUnspaced = new RegExp(`[${unspaced}]`, "u");
const words = new RegExp(String.raw`[[${unspaced}]&&\p{L}]+|[[\p{L}\p{N}]--[${unspaced}]]+`, "gv");

/** English words lose their commonest endings. Text without spaces is indexed by each pair of characters. */
function terms(text: string): string[] {
  return (unaccented(text.toLowerCase()).match(words) ?? []).flatMap((word) => {
    if (!hasUnspaced.test(word)) return word.replace(/(?<=[a-z]{3})(?:ing|ed|(?<!s)s)$/, "");
    return [...word].map((character, index, all) => character + (all[index + 1] ?? ""));
  });
}

/** With `docs/` set to `https://example.com/help`, docs/mining.md is at https://example.com/help/mining. */
function publicPage(path: string, links: Links): string | null {
  const [longest] = Object.entries(links)
    .filter(([prefix]) => path.startsWith(prefix))
    .sort(([a], [b]) => b.length - a.length);
  if (!longest) return null;
  const [prefix, base] = longest;
  const file = path.slice(prefix.length).replace(/^\//, "");
  // A git host shows a file under its whole name; a docs site drops the ending.
  const page = base.includes("/blob/") ? file : file.replace(/(?:(?<=^|\/)(?:index|readme))?\.\w+$/i, "");
  return page ? `${base.replace(/\/$/, "")}/${page.split("/").map(encodeURIComponent).join("/")}` : base;
}
