import { existsSync, lstatSync, readdirSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { dirname, join } from "node:path";
import type { Settings } from "../config/settings.ts";
import { packagePath } from "../platform/package-path.ts";
import { UserError } from "../platform/user-error.ts";
import { systemFolders, within } from "./mounts.ts";
import { type SandboxSpec, writable } from "./spec.ts";

const nodeBin: string = dirname(process.execPath);
const nodePrefix: string = dirname(nodeBin);
const standardPath = ["/usr/local/bin", "/usr/bin", "/bin"];
const toolchainVariables = ["JAVA_HOME", "GOROOT", "RUSTUP_HOME", "PYENV_ROOT", "RBENV_ROOT", "DOTNET_ROOT"];
export const systemNpmrcs = ["/etc/npmrc", join(nodePrefix, "etc/npmrc")];
/** Anyone may read these, yet they often hold a registry's or a proxy's password. */
const passwordFiles = [...systemNpmrcs, "/etc/pip.conf", "/etc/environment", "/etc/gitconfig", "/etc/wgetrc"];
let systemSecrets: string[] | undefined;

/** What the owner's settings let a sandbox in `dir` see and use. */
export function sandboxSpec(settings: Settings, dir: string): SandboxSpec {
  const { read: extra, hide, env, memoryMB, processes, fileMB } = settings.sandbox;
  for (const path of extra) checkReadable(path, settings.dataDir);
  const read = [process.execPath, nodeBin, join(nodePrefix, "lib"), join(nodePrefix, "include/node"), ...extra];
  systemSecrets ??= ["/etc", "/usr/etc", "/usr/local/etc"].filter(existsSync).flatMap(privateFiles);
  return {
    dir,
    read,
    hide: [settings.dataDir, homedir(), packagePath(), ...hide, ...systemSecrets, ...passwordFiles],
    env: { ...environment([...systemFolders, ...read]), ...env },
    hostPath: process.env.PATH ?? standardPath.join(":"),
    memoryMB,
    processes,
    fileMB,
  };
}

function checkReadable(path: string, dataDir: string): void {
  if (!existsSync(path)) throw new UserError(`sandbox.read lists ${path}, which does not exist. Mend or remove it.`);
  const real = realpathSync(path);
  const reserved = ["/proc", "/dev", "/sandbox", existsSync(dataDir) ? realpathSync(dataDir) : dataDir];
  if (real === "/" || real === writable.tmp || reserved.some((folder) => within(folder, real))) {
    throw new UserError(`sandbox.read cannot hold ${path}. List only the folders of the project's tools.`);
  }
}

/** What not everyone may read. The sandbox runs as the bot's user, who may be root or in a trusted group. */
function privateFiles(path: string): string[] {
  const stats = lstatSync(path, { throwIfNoEntry: false });
  if (!stats) return [];
  const everyone = stats.isDirectory() ? 0o005 : 0o004;
  if ((stats.mode & everyone) !== everyone) return [path];
  return stats.isDirectory() ? readdirSync(path).flatMap((name) => privateFiles(join(path, name))) : [];
}

/** Only the host's pointers to tools come through, and only those that lead to something readable. */
function environment(readable: string[]): Record<string, string> {
  const visible = (path: string): boolean => readable.some((folder) => within(folder, path));
  const host: NodeJS.ProcessEnv = { RUSTUP_HOME: join(homedir(), ".rustup"), ...process.env };
  const path = (host.PATH ?? "").split(":").filter(visible);
  const toolchains = toolchainVariables.map((name) => [name, host[name] ?? ""] as const);
  return {
    ...Object.fromEntries(toolchains.filter(([, folder]) => visible(folder))),
    PATH: [...new Set([...(path.includes(nodeBin) ? [] : [nodeBin]), ...path, ...standardPath])].join(":"),
    HOME: writable.home,
    LANG: "C.UTF-8",
    TERM: "dumb",
    CI: "true",
    NO_COLOR: "1",
    GIT_CONFIG_NOSYSTEM: "1",
    // Python trusts a cached file whose source has the same size and second, which a quick edit can have.
    PYTHONDONTWRITEBYTECODE: "1",
    npm_config_update_notifier: "false",
  };
}
