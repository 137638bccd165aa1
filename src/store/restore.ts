import { pipeline, type Readable } from "node:stream";
import { createGunzip } from "node:zlib";
import { sql } from "drizzle-orm";
import type { PgColumn } from "drizzle-orm/pg-core";
import { messageOf, UserError } from "../platform/user-error.ts";
import { counts, endMark, format, header, heading, newestMigration, type Table, tables } from "./backup-format.ts";
import type { Db } from "./store.ts";

const batchLength = 1_000_000;

/** Fills an empty store from a backup, wholly or not at all, and returns the number of rows. */
export function restoreBackup(db: Db, from: Readable): Promise<number> {
  return db.transaction(async (tx: Db): Promise<number> => {
    await insistEmpty(tx);
    let [rows, started, ended] = [0, false, false];
    let filling: Filling | undefined;
    for await (const line of linesOf(from)) {
      if (!started) {
        checkHeader(JSON.parse(line));
        started = true;
      } else if (filling && line.startsWith("[")) {
        await filling.add(line);
        rows++;
      } else {
        await filling?.finish();
        ended = line === endMark;
        filling = ended ? undefined : new Filling(tx, JSON.parse(line));
      }
    }
    if (!ended) throw unreadable("it stops before its end mark");
    return rows;
  });
}

async function insistEmpty(tx: Db): Promise<void> {
  for (const { name, table } of tables()) {
    await tx.execute(sql`lock table ${table} in exclusive mode`);
    if ((await tx.$count(table)) > 0) {
      throw new UserError(
        `The database is not empty: "${name}" has rows. Restore into a new one, by changing dataDir or DATABASE_URL.`,
      );
    }
  }
}

function checkHeader(line: unknown): void {
  const { data } = header.safeParse(line);
  if (!data) throw unreadable("it has no header");
  if (data.bugbotBackup > format || data.migration > newestMigration()) {
    throw new UserError("A newer version of bugbot wrote this backup. Update bugbot, then restore it.");
  }
}

/** Inserts one table's rows in batches. Columns that were added since the backup take their defaults. */
class Filling {
  readonly #tx: Db;
  readonly #table: Table;
  readonly #columns: PgColumn[];
  readonly #counters: Record<string, string | null>;
  #batch = "";

  constructor(tx: Db, line: unknown) {
    const { table: name, columns, counters } = heading.parse(line);
    const table = tables().find((each) => each.name === name) ?? noPlaceFor(name);
    this.#tx = tx;
    this.#table = table;
    this.#counters = counters;
    this.#columns = columns.map(
      (column) => table.columns.find((each) => each.name === column) ?? noPlaceFor(`${name}.${column}`),
    );
  }

  async add(row: string): Promise<void> {
    this.#batch += this.#batch ? `,${row}` : row;
    if (this.#batch.length > batchLength) await this.#insert();
  }

  async finish(): Promise<void> {
    await this.#insert();
    const { name, table } = this.#table;
    for (const column of this.#columns.filter(counts)) {
      const last = sql`greatest(${this.#counters[column.name] ?? null}::text::bigint, max(${column}))`;
      await this.#tx.execute(
        sql`select setval(pg_get_serial_sequence(quote_ident(${name}), ${column.name}), ${last}) from ${table}`,
      );
    }
  }

  async #insert(): Promise<void> {
    const names = sql.join(
      this.#columns.map(({ name }) => sql.identifier(name)),
      sql`, `,
    );
    const values = this.#columns.map(
      (column, at) => `(r ->> ${at})::${counts(column) ? "bigint" : column.getSQLType()}`,
    );
    await this.#tx.execute(sql`
      insert into ${this.#table.table} (${names})
      select ${sql.raw(values.join(", "))} from jsonb_array_elements(${`[${this.#batch}]`}::text::jsonb) r`);
    this.#batch = "";
  }
}

/** Not readline, which reads a thousand lines ahead and, in newer Nodes, also splits at U+2028. */
async function* linesOf(from: Readable): AsyncGenerator<string> {
  // The pipeline hands a read error to its last stream, where the loop meets it.
  const text = pipeline(from, createGunzip(), (): void => {}).setEncoding("utf8");
  let rest = "";
  try {
    for await (const chunk of text) {
      const lines = (chunk as string).split("\n");
      lines[0] = rest + lines[0];
      rest = lines.pop() as string;
      yield* lines;
    }
  } catch (error) {
    throw unreadable(messageOf(error));
  }
}

function noPlaceFor(name: string): never {
  throw new UserError(
    `The backup holds "${name}", which this version of bugbot has no place for. Restore it with the version that wrote it, then update.`,
  );
}

function unreadable(reason: string): UserError {
  return new UserError(`This is not a whole bugbot backup (${reason}). Use a file that \`bugbot backup\` finished.`);
}
