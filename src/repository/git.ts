import { type ExecFileException, execFile } from "node:child_process";
import { promisify } from "node:util";

export interface Remote {
  /** http(s), or a local path. */
  url: string;
  /** The value of the Authorization header. */
  authorization?: () => Promise<string>;
}

export interface GitOptions {
  input?: string | Uint8Array;
  env?: Record<string, string>;
  /** The remote that this command talks to. */
  remote?: Remote;
}

export class GitFailed extends Error {
  readonly stdout: string;
  readonly stderr: string;

  constructor(command: string, stdout: string, stderr: string) {
    super(`git ${command} failed: ${stderr}`);
    this.stdout = stdout;
    this.stderr = stderr;
  }
}

const mostOutputBytes = 100e6;
const passedOn = /^(PATH|(https?|all|no)_proxy|GIT_SSL_CA(INFO|PATH)|SSL_CERT_(FILE|DIR))$/i;
const config = {
  "core.hooksPath": "/dev/null",
  "core.filesRefLockTimeout": "5000",
  // A proved tree has no ref until it is pushed, so nothing may be pruned.
  "gc.auto": "0",
  "maintenance.auto": "false",
  // Git would send the Authorization header to wherever a redirect points.
  "http.followRedirects": "false",
  "http.lowSpeedLimit": "1",
  "http.lowSpeedTime": "120",
};

/** Runs git with none of the user's configuration. Only for folders that no sandbox has written to. */
export async function gitBytes(cwd: string, args: string[], { input, env, remote }: GitOptions = {}): Promise<Buffer> {
  const settings = Object.entries(config);
  // In the environment, because other users can read a process's arguments.
  if (remote?.authorization) settings.push(["http.extraHeader", `Authorization: ${await remote.authorization()}`]);
  const running = promisify(execFile)("git", args, {
    cwd,
    encoding: "buffer",
    maxBuffer: mostOutputBytes,
    timeout: 30 * 60_000,
    env: {
      ...Object.fromEntries(Object.entries(process.env).filter(([name]) => passedOn.test(name))),
      ...Object.fromEntries(
        settings.flatMap(([key, value], n) => [
          [`GIT_CONFIG_KEY_${n}`, key],
          [`GIT_CONFIG_VALUE_${n}`, value],
        ]),
      ),
      GIT_CONFIG_COUNT: String(settings.length),
      GIT_CONFIG_NOSYSTEM: "1",
      GIT_CONFIG_GLOBAL: "/dev/null",
      GIT_ATTR_NOSYSTEM: "1",
      GIT_TERMINAL_PROMPT: "0",
      GIT_ALLOW_PROTOCOL: "http:https:file",
      ...env,
    },
  });
  // Git may end without reading its input.
  running.child.stdin?.on("error", () => {}).end(input);
  const { stdout } = await running.catch((error: ExecFileException): never => {
    throw new GitFailed(args[0] ?? "", String(error.stdout), String(error.stderr).trim() || error.message);
  });
  return stdout;
}

export async function git(cwd: string, args: string[], options?: GitOptions): Promise<string> {
  return (await gitBytes(cwd, args, options)).toString().trimEnd();
}

/** Ids come from services and the database, and end up in git's arguments and in folder names. */
export function objectId(id: string): string {
  if (!/^[0-9a-f]{40}$/.test(id)) throw new Error(`${JSON.stringify(id)} is not a full git id.`);
  return id;
}
