import type { Writable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { createGzip } from "node:zlib";
import { type SQL, sql } from "drizzle-orm";
import { counts, endMark, format, type Heading, newestMigration, type Table, tables } from "./backup-format.ts";
import type { Db } from "./store.ts";

/** Few, because one post can hold megabytes of images. */
const fetchRows = sql.raw("fetch 20 from backup");

/** Writes every table as it stood at one moment, and returns the number of rows. */
export async function writeBackup(db: Db, to: Writable): Promise<number> {
  let rows = 0;
  async function* lines(tx: Db): AsyncGenerator<string> {
    yield `${JSON.stringify({ bugbotBackup: format, migration: newestMigration() })}\n`;
    for (const table of tables()) {
      yield `${JSON.stringify(await headingOf(tx, table))}\n`;
      const values = sql.join(
        table.columns.map((column) => sql`${column}::text`),
        sql`, `,
      );
      await tx.execute(sql`declare backup cursor for select to_json(array[${values}])::text from ${table.table}`);
      for (let batch = await texts(tx, fetchRows); batch.length > 0; batch = await texts(tx, fetchRows)) {
        rows += batch.length;
        yield `${batch.join("\n")}\n`;
      }
      await tx.execute(sql`close backup`);
    }
    yield `${endMark}\n`;
  }
  await db.transaction(
    async (tx: Db): Promise<void> => {
      // A server's own settings could round numbers, or write dates that another would misread.
      await tx.execute(sql`select set_config('datestyle', 'ISO', true), set_config('extra_float_digits', '3', true)`);
      await pipeline(lines(tx), createGzip(), to);
    },
    { isolationLevel: "repeatable read", accessMode: "read only" },
  );
  return rows;
}

async function headingOf(tx: Db, { name, columns }: Table): Promise<Heading> {
  const counters: Heading["counters"] = {};
  for (const column of columns.filter(counts)) {
    const sequence = sql`pg_get_serial_sequence(quote_ident(${name}), ${column.name})`;
    const [last = null] = await texts(tx, sql`select pg_sequence_last_value(${sequence})::text`);
    counters[column.name] = last;
  }
  return { table: name, columns: columns.map((column) => column.name), counters };
}

/** The one column of a raw statement's rows, in either driver's shape. */
async function texts(tx: Db, statement: SQL): Promise<string[]> {
  const result = (await tx.execute(statement)) as object[] | { rows: object[] };
  return (Array.isArray(result) ? result : result.rows).flatMap(Object.values);
}
