import { readdirSync, readFileSync, statfsSync } from "node:fs";
import type { SandboxSpec } from "./spec.ts";

const diskReserveMB = 100;

/** The database shares this disk, so a sandbox never gets the last of it. */
export function diskShortage(dir: string): string | null {
  const disk = unlessGone(() => statfsSync(dir), null);
  const short = disk && disk.bavail * disk.bsize < diskReserveMB * 2 ** 20;
  return short ? `the data folder's disk has less than ${diskReserveMB} MB free` : null;
}

/**
 * The limit that the sandbox under the process `init` has passed, if any.
 * Resource limits cannot do this job: root ignores the one on processes, and the ones on memory count address space,
 * of which Node, Go and the JVM reserve far more than they use.
 */
export function passedLimit(init: number, spec: SandboxSpec): string | null {
  const proc = `/proc/${init}/root/proc`;
  const pids = unlessGone(() => readdirSync(proc), []).filter((name) => /^\d+$/.test(name));
  if (pids.length > spec.processes) return `it ran more than ${spec.processes} processes (sandbox.processes)`;
  let kilobytes = 0;
  for (const pid of pids) {
    const status = unlessGone(() => readFileSync(`${proc}/${pid}/status`, "utf8"), "");
    for (const [, used] of status.matchAll(/^(?:RssAnon|RssShmem|VmSwap):\s+(\d+)/gm)) kilobytes += Number(used);
  }
  if (kilobytes > spec.memoryMB * 1024) return `it used more than ${spec.memoryMB} MB of memory (sandbox.memoryMB)`;
  return diskShortage(spec.dir);
}

/** A process can end, and its files and sockets go, at any moment. */
export function unlessGone<T, G>(read: () => T, gone: G): T | G {
  try {
    return read();
  } catch {
    return gone;
  }
}
