import postgres from "postgres";
import type { Settings } from "../config/settings.ts";

/** Each value as PostgreSQL prints it. */
export interface Rows {
  columns: string[];
  rows: (string | null)[][];
  more: boolean;
}

/**
 * Rule 19. The server holds each limit: a cursor takes only a SELECT, the extended protocol only one statement, and
 * the transaction is read-only. It is never committed, and its connection is never used again.
 */
export async function readRows(
  url: string,
  query: { sql: string; values: string[] },
  limits: Pick<Settings["production"], "rows" | "timeoutSeconds">,
): Promise<Rows> {
  const sql = postgres(url, {
    max: 1,
    fetch_types: false,
    connect_timeout: limits.timeoutSeconds,
    // For a server that has stopped answering; one that is only slow ends the statement itself.
    query_timeout: limits.timeoutSeconds + 5,
    onnotice: (): void => {},
  });
  try {
    await sql.unsafe(`begin read only; set local statement_timeout = ${limits.timeoutSeconds * 1000}`);
    await sql.unsafe(`declare fact no scroll cursor for ${query.sql}`, query.values, { simple: false });
    const found = await sql.unsafe(`fetch ${limits.rows + 1} from fact`, [], { simple: false }).raw();
    return {
      columns: found.columns.map(({ name }) => name),
      rows: found.slice(0, limits.rows).map((row) => row.map((value) => value?.toString() ?? null)),
      more: found.length > limits.rows,
    };
  } finally {
    await sql.end({ timeout: 1 });
  }
}
