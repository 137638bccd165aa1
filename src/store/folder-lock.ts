import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { mkdir, mkdtemp, readdir, rm, symlink } from "node:fs/promises";
import { connect, createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { UserError } from "../platform/user-error.ts";

/**
 * Keeps other processes out of a data folder, and returns the function that lets them in again.
 *
 * Node has no flock, and a pid proves nothing after a reboot or in another container. So the holder listens on a socket
 * in the folder, which the kernel closes however the process ends. Each contender listens first and looks for others
 * second, so two can never both win.
 */
export async function lockFolder(dataDir: string): Promise<() => Promise<void>> {
  const folder = join(dataDir, "lock");
  await mkdir(folder, { recursive: true, mode: 0o700 });
  const ours = randomBytes(6).toString("hex");
  const server = createServer((socket) => socket.destroy()).unref();
  const unlock = async (): Promise<void> => {
    server.close();
    await rm(join(folder, ours), { force: true });
  };

  // A socket's path may be only about 100 bytes long, so the folder is reached through a short link.
  const scratch = await mkdtemp(join(tmpdir(), "bugbot-"));
  const link = join(scratch, "l");
  try {
    await symlink(folder, link);
    await once(server.listen(join(link, ours)), "listening");
    for (const name of await readdir(folder)) {
      if (name === ours) continue;
      if (await isListening(join(link, name))) {
        throw new UserError(
          `Another bugbot process is using the database in ${dataDir}. Stop it first, or set DATABASE_URL to share a PostgreSQL server.`,
        );
      }
      await rm(join(folder, name), { force: true });
    }
    return unlock;
  } catch (error) {
    await unlock();
    throw error;
  } finally {
    await rm(scratch, { recursive: true });
  }
}

async function isListening(path: string): Promise<boolean> {
  const socket = connect(path);
  try {
    await once(socket, "connect");
    return true;
  } catch (error) {
    return !["ECONNREFUSED", "ENOENT"].includes((error as NodeJS.ErrnoException).code ?? "");
  } finally {
    socket.destroy();
  }
}
