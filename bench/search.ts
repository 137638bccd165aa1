import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { join } from "node:path";
import { pino } from "pino";
import type { Stage } from "../demo/stage.ts";
import { Knowledge } from "../src/answers/knowledge.ts";
import { loadConfig } from "../src/config/load.ts";
import { dashboard } from "../src/dashboard/board.ts";
import { figuresOf } from "../src/dashboard/figures.ts";
import { shortlist } from "../src/intake/shortlist.ts";
import { openStore } from "../src/store/store.ts";
import { openStudio } from "../src/studio/open.ts";
import type { Studio } from "../src/studio/studio.ts";
import type { NewTicket } from "../src/tickets/ledger.ts";
import { withStage } from "./community.ts";
import { elapsedMs, type Figures, median, repeat } from "./figures.ts";

const usual = { tickets: 400, pages: 100 };
const sizes = [
  ["", 1],
  ["10x", 10],
] as const;
const tries = 21;

/** The dashboard, duplicate search and knowledge search, at the usual size and at ten times it. */
export function search(): Promise<Figures> {
  return withStage({ store: "embedded" }, (stage) =>
    withStudio(stage, async (studio) => {
      const figures: Figures = {};
      for (const [suffix, times] of sizes) {
        const measured = {
          ...(await onTickets(studio, times * usual.tickets)),
          ...(await onPages(times * usual.pages)),
        };
        for (const [name, ms] of Object.entries(measured)) figures[`${name}${suffix}Ms`] = ms;
      }
      return figures;
    }),
  );
}

async function withStudio<T>(stage: Stage, use: (studio: Studio) => Promise<T>): Promise<T> {
  await stage.writeSettings();
  const { file, settings } = loadConfig(join(stage.options.dir, "bugbot.yaml"), ["github", "project"]);
  const store = await openStore(settings, {});
  const nobody = (): Promise<void> => Promise.reject(new Error("Searching needs no Discord."));
  const community = { tell: nobody, reread: nobody, readTeamChannels: nobody };
  const config = { file, settings, secrets: stage.env };
  const { studio, workbench } = await openStudio(config, store, pino({ enabled: false }), community);
  return use(studio).finally(() => workbench.close().then(() => store.close()));
}

async function onTickets(studio: Studio, count: number): Promise<Figures> {
  const { ledger } = studio;
  const have = ledger.all().length;
  const added = await ledger.open(
    Array.from({ length: count - have }, (_, n) => ticket(have + n)),
    async () => true,
  );
  const scene = { team: { members: ["1"], quorum: 1 }, drafts: [], openDrafts: 8, running: undefined };
  const draw = async (): Promise<void> =>
    assert.match(dashboard(ledger.all(), scene, await figuresOf(studio)).content, /and \d{3,} more/);
  const find = (n: number): Promise<number> => {
    const report = `${prose(have + n, 8)} ${prose(-n - 1, 40)}`;
    return elapsedMs(() =>
      assert.ok(
        shortlist(ledger, report).some(({ id }) => id === added[n]?.id),
        "The search missed the duplicate.",
      ),
    );
  };
  return {
    dashboard: median(await repeat(tries, () => elapsedMs(draw))),
    duplicateIndex: await find(0),
    duplicateSearch: median(await repeat(tries, find)),
  };
}

async function onPages(count: number): Promise<Figures> {
  const section = (n: number): string => `## ${prose(n, 6)}\n\n${prose(n, 120)}\n`;
  const pages = Array.from({ length: count }, (_, page) => ({
    path: `docs/page-${page}.md`,
    text: Array.from({ length: 8 }, (_, n) => section(8 * page + n)).join("\n"),
  }));
  const began = performance.now();
  const knowledge = await Knowledge.of(pages, {});
  const knowledgeIndex = performance.now() - began;
  const find = (n: number): Promise<number> => {
    const words = prose(n, 12);
    return elapsedMs(() =>
      assert.ok(
        knowledge.search(words).some(({ text }) => text.includes(words)),
        "The search missed the passage.",
      ),
    );
  };
  return { knowledgeIndex, knowledgeSearch: median(await repeat(tries, find)) };
}

function ticket(n: number): NewTicket {
  const id = String(10n ** 18n + BigInt(n));
  const report = {
    postId: id,
    area: prose(n, 1),
    summary: prose(n, 8),
    impact: "",
    sensitive: false,
    regressionOf: null,
  };
  const severity = n % 10 === 0 ? "P1" : "P2";
  return { kind: "bug", threadId: id, reporterId: id, facts: [{ type: "reported", severity, ...report }] };
}

/** Made-up words, the same for the same seed. As in real text, a few are very common and most are rare. */
function prose(seed: number, words: number): string {
  return Array.from({ length: words }, (_, n) => {
    const even = createHash("sha256").update(`${seed} ${n}`).digest().readUInt32BE() / 2 ** 32;
    const rank = Math.floor(20_000 ** even);
    return createHash("sha256")
      .update(String(rank))
      .digest("base64")
      .replace(/[^a-z]/g, "")
      .slice(0, 4 + (rank % 5));
  }).join(" ");
}
