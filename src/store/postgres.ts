import { drizzle } from "drizzle-orm/postgres-js";
import { migrate } from "drizzle-orm/postgres-js/migrator";
import postgres from "postgres";
import { packagePath } from "../platform/package-path.ts";
import { UserError } from "../platform/user-error.ts";
import { causeOf } from "./errors.ts";
import { LeaderLock } from "./leader-lock.ts";
import { advisoryLocks } from "./locks.ts";
import type { Leadership, Store } from "./store.ts";

const options = {
  connect_timeout: 10,
  // The driver's own wait between attempts grows to 20 seconds, long after a restarted server is back.
  backoff: (): number => 0.2,
  // The driver would print notices into the JSON log.
  onnotice: (): void => {},
  connection: { application_name: "bugbot" },
};

export async function openPostgres(url: string): Promise<Store> {
  if (!/^postgres(ql)?:\/\//.test(url)) {
    throw new UserError("DATABASE_URL must look like postgres://user:password@host:5432/database. Mend or unset it.");
  }
  await migrateAlone(url).catch((error: unknown): never => {
    throw new UserError(
      `Cannot use the database at DATABASE_URL: ${causeOf(error)}. Check the URL, that the server is up, and that the user may create tables.`,
    );
  });

  const client = postgres(url, { ...options, max: 8, idle_timeout: 60 });
  const leader = new LeaderLock(url, options);
  return {
    db: drizzle(client),
    embedded: false,
    executeSql: async (text: string, values?: unknown[]): Promise<{ rows: unknown[] }> => {
      if (values) return { rows: await client.unsafe(text, values.map(asParameter)) };
      // The text may hold its own BEGIN and COMMIT, which the driver allows only on a reserved connection.
      const connection = await client.reserve();
      try {
        return { rows: (await connection.unsafe(text)).flat() };
      } catch (error) {
        await connection.unsafe("rollback");
        throw error;
      } finally {
        connection.release();
      }
    },
    lead: (leadership: Leadership): Promise<void> => leader.take(leadership),
    close: async (): Promise<void> => {
      await client.end({ timeout: 5 });
      await leader.close();
    },
  };
}

/** drizzle's migrator takes no lock, and a bot and its runners may all start at once. */
async function migrateAlone(url: string): Promise<void> {
  const client = postgres(url, { ...options, max: 1 });
  try {
    await client`select pg_advisory_lock(${advisoryLocks.migration})`;
    await migrate(drizzle(client), { migrationsFolder: packagePath("migrations") });
  } finally {
    await client.end({ timeout: 5 });
  }
}

/** pg-boss passes undefined for NULL, and objects for JSON, whose serializer drizzle turns off. */
function asParameter(value: unknown): postgres.ParameterOrJSON<never> {
  return (value?.constructor === Object ? JSON.stringify(value) : (value ?? null)) as postgres.ParameterOrJSON<never>;
}
