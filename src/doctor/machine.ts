import { access, constants, mkdir } from "node:fs/promises";
import postgres from "postgres";
import { needSecret, type Secrets } from "../config/secrets.ts";
import type { Settings, SettingsWith } from "../config/settings.ts";
import { launchChromium } from "../explore/chromium.ts";
import { readRows } from "../production/query.ts";
import { causeOf } from "../store/errors.ts";
import type { Verdict } from "./finding.ts";

/** It opens no embedded folder and migrates nothing, since a bot may be running on either. */
export async function database({ dataDir }: Settings, { DATABASE_URL: url }: Secrets): Promise<Verdict> {
  try {
    await mkdir(dataDir, { recursive: true, mode: 0o700 });
    await access(dataDir, constants.W_OK);
  } catch (error) {
    return ["fail", `Cannot write to the data folder (${causeOf(error)}). Mend its permissions, or move dataDir.`];
  }
  if (!url) return ["ok", `Embedded, in ${dataDir}, which is writable.`];
  if (!/^postgres(ql)?:\/\//.test(url)) {
    return ["fail", "DATABASE_URL must look like postgres://user:password@host:5432/database. Mend or unset it."];
  }
  let sql: postgres.Sql | undefined;
  try {
    sql = postgres(url, { max: 1, connect_timeout: 10 });
    const [row] = await sql`
      select current_setting('server_version') as version,
        has_database_privilege(current_database(), 'create') and has_schema_privilege('public', 'create') as creates`;
    return row?.creates
      ? ["ok", `PostgreSQL ${row.version} answers.`]
      : ["fail", "The user in DATABASE_URL may not create tables. Make it the owner of that database."];
  } catch (error) {
    return ["fail", `Cannot reach the database (${causeOf(error)}). Check DATABASE_URL, and that the server is up.`];
  } finally {
    await sql?.end({ timeout: 1 });
  }
}

export async function production(settings: Settings, secrets: Secrets): Promise<Verdict> {
  const url = needSecret(secrets, "PRODUCTION_DATABASE_URL");
  try {
    await readRows(url, { sql: "select 1", values: [] }, settings.production);
    return ["ok", "The production database answers."];
  } catch (error) {
    return ["fail", `Cannot reach it (${causeOf(error)}). Check PRODUCTION_DATABASE_URL.`];
  }
}

export async function browser(autopilot: SettingsWith<"autopilot">["autopilot"]): Promise<Verdict> {
  await (await launchChromium(autopilot)).close();
  return ["ok", "The browser for autopilot starts."];
}
