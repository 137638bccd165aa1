import { eq } from "drizzle-orm";
import type { Settings } from "../config/settings.ts";
import { marks } from "../store/schema.ts";
import type { Db } from "../store/store.ts";

type Limits = Settings["limits"];

const name = "budgets";

/** Rule 12. The bot's budgets bind every runner, whatever that runner's own settings file says. */
export async function publishBudgets(db: Db, { ticketDollars, dayDollars }: Limits): Promise<void> {
  const value = JSON.stringify({ ticketDollars, dayDollars });
  await db.insert(marks).values({ name, value }).onConflictDoUpdate({ target: marks.name, set: { value } });
}

export async function withBotBudgets(db: Db, own: Limits): Promise<Limits> {
  const [published] = await db.select().from(marks).where(eq(marks.name, name));
  return { ...own, ...JSON.parse(published?.value ?? "{}") };
}
