import assert from "node:assert/strict";
import type { Stage } from "../demo/stage.ts";
import {
  assertImported,
  caughtUp,
  postBacklog,
  postReports,
  quiet,
  repliedTo,
  type StoreKind,
  waitFor,
  withStage,
} from "./community.ts";
import { elapsedMs, type Figures, memoryMB } from "./figures.ts";

interface Cost {
  requests: number;
  modelCalls: number;
}

interface Memory {
  importMs: number;
  nowMB: number;
  peakMB: number;
}

/** Of the 200 active threads, these many are new reports. */
const [active, reports] = [200, 50];

/** The bot's memory after an import, and what it costs to reconcile when nothing has changed. */
export async function sync(): Promise<Figures> {
  const small = await imported("postgres", 400, quietSync);
  const large = await imported("postgres", 4000, quietSync);
  const embedded = await imported("embedded", 4000, async () => ({}));
  return {
    quietSyncRequests: large.requests,
    quietSyncModelCalls: large.modelCalls,
    quietSyncRequestsAt400: small.requests,
    quietSyncModelCallsAt400: small.modelCalls,
    syncRequestsAfterReplies: large.afterReplies,
    botEmbeddedMB: embedded.nowMB,
    botEmbeddedPeakMB: embedded.peakMB,
    botPostgresMB: large.nowMB,
    botPostgresPeakMB: large.peakMB,
    firstStartAt400Ms: small.importMs,
    firstStartAt4000Ms: large.importMs,
    firstStartEmbeddedAt4000Ms: embedded.importMs,
  };
}

/** The bot starts on the old threads. Then the new reports arrive, and each becomes a ticket. */
function imported<T>(store: StoreKind, threads: number, then: (stage: Stage) => Promise<T>): Promise<Memory & T> {
  return withStage({ store }, async (stage) => {
    postBacklog(stage, threads - reports, active - reports);
    const importMs = await elapsedMs(() => stage.start());
    const posts = postReports(stage, reports);
    await waitFor(stage, "a reply to every report", () => posts.every((post) => repliedTo(stage, post)));
    await quiet(stage);
    const pid = stage.bot?.pid ?? 0;
    const memory = { importMs, nowMB: memoryMB(pid, "VmRSS"), peakMB: memoryMB(pid, "VmHWM") };
    await assertImported(stage, threads);
    return { ...memory, ...(await then(stage)) };
  });
}

async function quietSync(stage: Stage): Promise<Cost & { afterReplies: number }> {
  // The bot's own replies changed the reports' threads, so only the second reconcile meets unchanged ones.
  const { requests: afterReplies } = await reconcile(stage, 2);
  return { afterReplies, ...(await reconcile(stage, 3)) };
}

/** A session that cannot be resumed makes the bot reconcile. Every request counts, until it is quiet again. */
async function reconcile(stage: Stage, session: number): Promise<Cost> {
  const { discord, model, bot } = stage;
  const [requestsBefore, callsBefore] = [discord.requests.length, model.requests.length];
  discord.dropSession({ resumable: false });
  await bot?.prints(caughtUp, session);
  await quiet(stage);
  const requests = discord.requests.slice(requestsBefore);
  const lists = ["threads/active", ...Object.values(discord.ids.forums).map((id) => `${id}/threads/archived`)];
  for (const list of lists) {
    assert.ok(
      requests.some(({ path, status }) => path.includes(list) && status === 200),
      `The bot did not read ${list}.`,
    );
  }
  return { requests: requests.length, modelCalls: model.requests.length - callsBefore };
}
