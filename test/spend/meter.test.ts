import { eq } from "drizzle-orm";
import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { parseSettings } from "../../src/config/load.ts";
import { type Payer, spent, storedMeter } from "../../src/spend/meter.ts";
import { runs, spend } from "../../src/store/schema.ts";
import { openStore, type Store } from "../../src/store/store.ts";
import { drivers, storeConfig } from "../support/stores.ts";

const { limits } = parseSettings("limits: { ticketDollars: 5, dayDollars: 20, authorDayDollars: 2 }", "bugbot.yaml");
const yesterday = new Date(new Date().setUTCHours(0, 0, 0, -1) - 600_000);

describe.for(drivers)("%s", (driver) => {
  let store: Store;
  beforeAll(async () => {
    const { settings, secrets } = await storeConfig(driver);
    store = await openStore(settings, secrets);
  });
  afterAll(() => store.close());
  beforeEach(async () => {
    await store.db.delete(spend);
    await store.db.delete(runs);
    await store.db.insert(runs).values({ id: "r", kind: "run", startedBy: "1", deadline: new Date("2999"), budget: 8 });
  });
  const reserve = (payer: Payer, usd: number) => storedMeter(store.db, limits, payer).reserve("write", usd);
  const pay = async (payer: Payer, usd: number) => (await reserve(payer, usd))(usd);

  test.for([
    ["ticket", { ticketId: 1 }, 5, { ticketId: 2 }],
    ["run", { runId: "r", ticketId: 0 }, 8, {}],
    ["author", { authorId: "a" }, 2, { authorId: "b" }],
  ] as const)("rule 12: a %s can spend its budget to the cent and no more", async ([scope, payer, limit, other]) => {
    for (let nth = 0; nth < 10; nth++) await pay(payer, limit / 10);
    await expect(reserve(payer, 0.01)).rejects.toMatchObject({ scope });
    await pay(other, 1);
    expect(await spent(store.db, { since: yesterday })).toBeCloseTo(limit + 1);
  });

  test("rule 12: the day starts afresh at UTC midnight, but a ticket never does, even after a crash", async () => {
    await store.db.insert(spend).values({ role: "write", ticketId: 1, authorId: "a", usd: 5, at: yesterday });
    await expect(reserve({ ticketId: 1 }, 1)).rejects.toMatchObject({ scope: "ticket" });
    await pay({ authorId: "a" }, 2);
    await pay({}, 18);
    await expect(reserve({ ticketId: 2 }, 1)).rejects.toMatchObject({ scope: "day" });
  });

  test("rule 12: a run that is late, ending or unknown pays for nothing", async () => {
    await expect(reserve({ runId: "unknown" }, 1)).rejects.toMatchObject({ scope: "run" });
    await store.db.update(runs).set({ ending: { reason: "stopped", detail: "" } });
    await expect(reserve({ runId: "r" }, 1)).rejects.toMatchObject({ scope: "run" });
    await store.db.update(runs).set({ ending: null, deadline: yesterday });
    await expect(reserve({ runId: "r" }, 1)).rejects.toMatchObject({ scope: "deadline" });
    expect(await spent(store.db, { runId: "r" })).toBe(0);
  });

  test("rule 12: twenty calls at once cannot overspend", async () => {
    // A slow booking leaves time for every other call to read the old total.
    if (driver === "postgres") {
      await store.executeSql(`
        create function dawdle() returns trigger language plpgsql as 'begin perform pg_sleep(0.1); return new; end';
        create trigger dawdle before insert on spend for each row execute function dawdle()`);
      onTestFinished(() => store.executeSql("drop function dawdle cascade"));
    }
    const calls = await Promise.allSettled(Array.from({ length: 20 }, () => pay({ ticketId: 1 }, 1)));
    expect(calls.filter(({ status }) => status === "fulfilled")).toHaveLength(5);
    expect(await spent(store.db, { ticketId: 1 })).toBe(5);
  });

  test("a call that only another's worst case keeps out waits for the real cost", async () => {
    const settle = await reserve({ ticketId: 1 }, 4);
    const asked = vi.spyOn(store.db, "transaction");
    const waiting = reserve({ ticketId: 1 }, 4);
    await vi.waitUntil(() => asked.mock.calls.length > 1, { timeout: 60_000 });
    expect(await store.db.$count(spend, eq(spend.settled, false))).toBe(1);
    await settle(0.5);
    await (await waiting)(0.25);
    expect(await spent(store.db, { ticketId: 1 })).toBe(0.75);
  });
});
