import { execFile, execFileSync } from "node:child_process";
import { once } from "node:events";
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir } from "node:os";
import { delimiter, join } from "node:path";
import { promisify } from "node:util";

function binaries(): string {
  const versions = (parent: string) =>
    (existsSync(parent) ? readdirSync(parent) : [])
      .filter((name) => /^(\d+|postgresql.*|pgsql-.*)$/.test(name))
      .sort((a, b) => b.localeCompare(a, "en", { numeric: true }))
      .map((name) => join(parent, name, "bin"));
  const found = [
    ...(process.env.PATH ?? "").split(delimiter),
    ...["/usr/lib/postgresql", "/opt/homebrew/opt", "/usr/local/opt", "/home/linuxbrew/.linuxbrew/opt"].flatMap(
      versions,
    ),
  ].find((folder) => ["initdb", "pg_ctl", "postgres"].every((name) => existsSync(join(folder, name))));
  if (!found) throw new Error("The tests need a PostgreSQL server. Run `npm test`, which installs one.");
  return found;
}

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

/** A throwaway server on loopback. Its URL names the superuser and the `postgres` database. */
export async function startPostgres() {
  const bin = binaries();
  const folder = mkdtempSync(join(tmpdir(), "bugbot-postgres-"));
  // PostgreSQL refuses to run as root.
  const id = (flag: string) => Number(execFileSync("id", [flag, "nobody"], { encoding: "utf8" }));
  const user = process.getuid?.() === 0 ? { uid: id("-u"), gid: id("-g") } : undefined;
  if (user) chownSync(folder, user.uid, user.gid);
  const env = { PATH: process.env.PATH, LC_ALL: "C", PGDATA: join(folder, "data") };
  const run = (program: string, ...args: string[]) =>
    promisify(execFile)(join(bin, program), args, { ...user, cwd: folder, env });

  const password = crypto.randomUUID();
  writeFileSync(join(folder, "password"), password);
  await run("initdb", "--username=bugbot", "--pwfile=password", "--auth=scram-sha-256", "--encoding=UTF8", "--no-sync");
  const port = await freePort();
  const flags = `-p ${port} -h 127.0.0.1 -k '' -F -c max_connections=200 -c shared_buffers=32MB`;
  const start = () => run("pg_ctl", "start", "--wait", "--log=log", "-o", flags);
  await start();
  return {
    url: `postgres://bugbot:${password}@127.0.0.1:${port}/postgres`,
    start,
    stop: () => run("pg_ctl", "stop", "--mode=fast"),
    async close() {
      await run("pg_ctl", "stop", "--mode=immediate");
      rmSync(folder, { recursive: true });
    },
  };
}
