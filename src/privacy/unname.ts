import { eq, inArray } from "drizzle-orm";
import { exactly } from "../guard/pattern.ts";
import { facts, jobs, replies } from "../store/schema.ts";
import type { Studio } from "../studio/studio.ts";
import type { Entry, Fact } from "../tickets/facts.ts";

/** The fields that a model fills with sentences. Outcomes, ids and patches must stay as they are, whatever the handle. */
const prose = new Set(
  "summary impact finding evidence failures playerReply detail context text title symptom cause change remarks draft topic".split(
    " ",
  ),
);

/** No model is given a handle, but a player can write their own, and a model can repeat it. This takes it out again. */
export async function unname({ db, ledger }: Studio, threadIds: string[], handle: string): Promise<void> {
  const name = new RegExp(`(?<![\\w{])${exactly(handle)}(?![\\w}])`, "gi");
  const without = <T>(value: T): T => reworded(value, name, false) as T;
  const differs = (value: unknown): boolean => JSON.stringify(without(value)) !== JSON.stringify(value);

  for (const ticket of threadIds.flatMap((id) => ledger.inThread(id))) {
    await ledger.amend(ticket, async () => {
      for (const { id, key: _, at: __, ...fact } of ticket.facts.filter(differs)) {
        await db
          .update(facts)
          .set({ fact: without(fact as Fact) })
          .where(eq(facts.id, id));
      }
      ticket.facts = ticket.facts.map((fact): Entry => (differs(fact) ? without(fact) : fact));
    });
    const results = await db
      .select({ id: jobs.id, result: jobs.result })
      .from(jobs)
      .where(eq(jobs.ticketId, ticket.id));
    for (const { id, result } of results.filter(differs)) {
      await db
        .update(jobs)
        .set({ result: without(result) })
        .where(eq(jobs.id, id));
    }
  }
  const said = await db
    .select({ id: replies.id, draft: replies.draft, evidence: replies.evidence, topic: replies.topic })
    .from(replies)
    .where(inArray(replies.threadId, threadIds));
  for (const { id, ...texts } of said.filter(differs))
    await db.update(replies).set(without(texts)).where(eq(replies.id, id));
}

function reworded(value: unknown, name: RegExp, isProse: boolean): unknown {
  if (typeof value === "string") return isProse ? value.replace(name, "a player") : value;
  if (Array.isArray(value)) return value.map((item) => reworded(item, name, isProse));
  if (value?.constructor !== Object) return value;
  return Object.fromEntries(
    Object.entries(value as object).map(([key, item]) => [key, reworded(item, name, prose.has(key))]),
  );
}
