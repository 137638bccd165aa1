import type { PgDatabase, PgQueryResultHKT } from "drizzle-orm/pg-core";
import type { Secrets } from "../config/secrets.ts";
import type { Settings } from "../config/settings.ts";

/**
 * Either driver, or a transaction on it. Use the query builder: `db.execute` returns rows in a different shape on each.
 * Inside a transaction use only its `tx`: the embedded store has one connection, so `db` would wait for ever.
 */
export type Db = PgDatabase<PgQueryResultHKT>;

export interface Leadership {
  /** Another bot leads, so this one waits as its standby. Called once. */
  onWaiting(): void;
  /** Another bot may be leading now. This one must stop. */
  onLost(): void;
}

export interface Store {
  db: Db;
  embedded: boolean;
  /** For pg-boss. Without values, the text may hold several statements. */
  executeSql(text: string, values?: unknown[]): Promise<{ rows: unknown[] }>;
  /** Resolves once this process is the one bot on this database. Rejects if the store is closed first. */
  lead(leadership: Leadership): Promise<void>;
  close(): Promise<void>;
}

/** The migrated store. Only the driver in use is loaded, because PGlite alone outweighs the rest of the bot. */
export async function openStore(settings: Settings, secrets: Secrets): Promise<Store> {
  if (secrets.DATABASE_URL) return (await import("./postgres.ts")).openPostgres(secrets.DATABASE_URL);
  return (await import("./embedded.ts")).openEmbedded(settings.dataDir);
}
