import { eq } from "drizzle-orm";
import { marks } from "./schema.ts";
import type { Db } from "./store.ts";

/** Cursors and switches. Only the leading bot writes them, so they are read from memory. */
export class Marks {
  readonly #db: Db;
  readonly #values = new Map<string, string>();

  constructor(db: Db) {
    this.#db = db;
  }

  async load(): Promise<void> {
    for (const { name, value } of await this.#db.select().from(marks)) this.#values.set(name, value);
  }

  get(name: string): string | undefined {
    return this.#values.get(name);
  }

  async set(name: string, value: string | undefined): Promise<void> {
    if (this.#values.get(name) === value) return;
    if (value === undefined) {
      await this.#db.delete(marks).where(eq(marks.name, name));
      this.#values.delete(name);
    } else {
      await this.#db.insert(marks).values({ name, value }).onConflictDoUpdate({ target: marks.name, set: { value } });
      this.#values.set(name, value);
    }
  }
}
