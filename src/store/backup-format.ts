/**
 * A backup is gzipped JSON lines: a header; for each table a heading, then its rows; and an end mark.
 * Every value is PostgreSQL's own text for it, so nothing is rounded, and either driver can read it back.
 */
import { is } from "drizzle-orm";
import { readMigrationFiles } from "drizzle-orm/migrator";
import { getTableConfig, type PgColumn, PgTable } from "drizzle-orm/pg-core";
import { z } from "zod";
import { packagePath } from "../platform/package-path.ts";
import * as schema from "./schema.ts";

export const format = 1;
export const header = z.object({ bugbotBackup: z.int(), migration: z.number() });
export const heading = z.object({
  table: z.string(),
  columns: z.array(z.string()),
  /** The last id given out in each counting column. Ids of deleted rows are never used again. */
  counters: z.record(z.string(), z.string().nullable()),
});
export type Heading = z.infer<typeof heading>;
export const endMark = '"end"';

export interface Table {
  name: string;
  table: PgTable;
  columns: PgColumn[];
}

export function tables(): Table[] {
  return Object.values<unknown>(schema)
    .filter((item) => is(item, PgTable))
    .map((table) => ({ ...getTableConfig(table), table }));
}

export function counts(column: PgColumn): boolean {
  return column.getSQLType().endsWith("serial");
}

/** When this version's newest migration was written. */
export function newestMigration(): number {
  const migrations = readMigrationFiles({ migrationsFolder: packagePath("migrations") });
  return Math.max(...migrations.map(({ folderMillis }) => folderMillis));
}
