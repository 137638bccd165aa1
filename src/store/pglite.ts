import fs from "node:fs";
import { setImmediate } from "node:timers/promises";
import { PGlite } from "@electric-sql/pglite";
import { NodeFS } from "@electric-sql/pglite/nodefs";
import { drizzle } from "drizzle-orm/pglite";
import { migrate } from "drizzle-orm/pglite/migrator";
import { packagePath } from "../platform/package-path.ts";
import { stayLean } from "../platform/v8.ts";
import type { Db } from "./store.ts";

/** The part of Emscripten's Node file system that PGlite leaves untyped. */
interface EmscriptenModule {
  NODEFS: {
    stream_ops: { fsync?(stream: { nfd: number }): number };
    tryFSOperation(operation: () => void): void;
  };
}

/**
 * PostgreSQL aborts when it cannot write its log, as on a full disk. PGlite would swallow that and spin for ever, with
 * the event loop blocked. Every commit so far is safe, and the next start recovers.
 */
function stopProcess(): never {
  fs.writeSync(2, "bugbot: The embedded database stopped. Check that its disk has room, then start bugbot again.\n");
  process.exit(1);
}

class DurableFolder extends NodeFS {
  /** As shipped, PGlite's fsync does nothing, so a power cut can lose commits or corrupt the folder. */
  override async init(...[pglite, options]: Parameters<NodeFS["init"]>): ReturnType<NodeFS["init"]> {
    const addFsync = (module: unknown): void => {
      const { NODEFS } = module as EmscriptenModule;
      NODEFS.stream_ops.fsync = ({ nfd }: { nfd: number }): number => {
        NODEFS.tryFSOperation(() => fs.fsyncSync(nfd));
        return 0;
      };
    };
    return super.init(pglite, { ...options, preRun: [...(options.preRun ?? []), addFsync], onAbort: stopProcess });
  }

  /** Runs after each query. Queries never wait for I/O, so without this a long import would starve the gateway. */
  override async syncToFs(): Promise<void> {
    await setImmediate();
  }
}

// fdatasync, the default method, is another call that does nothing here.
const serverSettings = ["wal_sync_method=fsync", "shared_buffers=8MB"];

/** Starts PGlite on a folder that the caller has locked, and migrates it. */
export async function startPglite(folder: string): Promise<{ client: PGlite; db: Db }> {
  stayLean();
  const client = await PGlite.create({
    fs: new DurableFolder(folder),
    startParams: [
      ...PGlite.defaultStartParams.filter((parameter) => parameter !== "-F"),
      ...serverSettings.flatMap((setting) => ["-c", setting]),
    ],
  });
  const db = drizzle(client);
  await migrate(db, { migrationsFolder: packagePath("migrations") });
  return { client, db };
}
