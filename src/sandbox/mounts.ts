import { existsSync, lstatSync, readFileSync, readlinkSync, realpathSync, statSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { proxySocketInside, type SandboxSpec, writable } from "./spec.ts";
import { unlessGone } from "./usage.ts";

export const systemFolders = ["/usr", "/etc", "/bin", "/sbin", "/lib", "/lib32", "/lib64"];

/** Shows the host's `from` at `at`, or covers it. */
interface Layer {
  at: string;
  from: string;
  shows: boolean;
}

export function within(folder: string, path: string): boolean {
  return path === folder || path.startsWith(folder === "/" ? folder : `${folder}/`);
}

/** The bubblewrap arguments that build the sandbox's file system, starting from an empty root. */
export function mountArguments(spec: SandboxSpec): string[] {
  const system = systemFolders.filter(existsSync);
  const links = system.filter((path) => lstatSync(path).isSymbolicLink());
  const layers = stack(
    [...system.filter((path) => !links.includes(path)), ...spec.read.filter(existsSync)],
    [...spec.hide, ...hostSockets()],
    links,
  );
  const covers = layers
    .filter(({ shows, from }) => !shows && statSync(from, { throwIfNoEntry: false })?.isDirectory())
    .map(({ at }) => at);
  const anchors = tmpAnchors(layers);
  return [
    ...["--proc", "/proc", "--dev", "/dev"],
    ...Object.entries(writable).flatMap(([name, at]) => ["--bind", join(spec.dir, name), at]),
    ...links.flatMap((path) => ["--symlink", readlinkSync(path), path]),
    ...anchors.flatMap((at) => ["--tmpfs", at]),
    ...layers.flatMap(({ at, from, shows }) =>
      covers.includes(at) ? ["--tmpfs", at] : ["--ro-bind", shows ? from : "/dev/null", at],
    ),
    ...(spec.proxySocket ? ["--bind", spec.proxySocket, proxySocketInside] : []),
    // A writable tmpfs would be memory that no limit counts.
    ...[...anchors, ...covers, "/dev", "/"].flatMap((at) => ["--remount-ro", at]),
  ];
}

/** Orders the layers from shallow to deep, and drops those that change nothing. On the same path, hiding wins. */
function stack(read: string[], hide: string[], links: string[]): Layer[] {
  const views = read
    .flatMap((path) => {
      const from = realpathSync.native(path);
      return [path, from].map((at): Layer => ({ at, from, shows: true }));
    })
    .filter(({ at }) => !links.some((link) => within(link, at)));
  const covers = hide
    .flatMap((path) => unlessGone(() => realpathSync.native(path), []))
    .filter((path) => !systemFolders.includes(path))
    .flatMap((from) =>
      views
        .filter((view) => within(view.from, from))
        .map((view): Layer => ({ at: join(view.at, relative(view.from, from)), from, shows: false })),
    );
  const layers: Layer[] = [];
  for (const layer of [...views, ...covers].sort((a, b) => a.at.length - b.at.length)) {
    const shown = layers.findLast(({ at }) => within(at, layer.at))?.shows ?? false;
    if (shown !== layer.shows) layers.push(layer);
  }
  return layers;
}

/** A read-only mount does not stop `connect`, so each listening socket needs its own cover. */
function hostSockets(): string[] {
  return [...new Set(readFileSync("/proc/net/unix", "utf8").match(/(?<=\d )\/.*$/gm))];
}

/**
 * /tmp is the sandbox's own and lasts between commands, and bubblewrap follows links when it makes a mount point.
 * So a mount deep in /tmp stands on a tmpfs directly under it, which no command can rename or replace.
 */
function tmpAnchors(layers: Layer[]): string[] {
  const tops = layers
    .filter(({ at }) => within(writable.tmp, at) && dirname(at) !== writable.tmp)
    .map(({ at }) => at.split("/", 3).join("/"));
  return [...new Set(tops)].filter((top) => !layers.some(({ at }) => at === top));
}
