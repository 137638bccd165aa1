import { type ChildProcess, spawn } from "node:child_process";
import { type SandboxSpec, writable } from "./spec.ts";

const threadsPerProcess = 8;

/**
 * Starts bubblewrap around a shell that waits for its command.
 *
 * - Standard output carries the first `half` bytes and the last `half + 1`, so a flood never reaches this process.
 * - Descriptor 3: the shell sends a byte once it is confined, then reads a command that ends in NUL. Bubblewrap ties
 *   its life to ours only late in its start; with this handshake, no command begins before that.
 * - Descriptor 4: bubblewrap's JSON, with the host's id for the sandbox's first process.
 * - Descriptor 5: takes a line with `half`. The sandbox never holds this one.
 */
export function launch(spec: SandboxSpec, mounts: string[]): ChildProcess {
  const keepEnds = [
    "exec 3>&- 4>&-; read -ru 5 half || exit",
    "exec 5>&-; dd bs=$half count=1 iflag=fullblock status=none",
    "exec tail -c $((half + 1))",
  ].join("; ");
  const shell = [
    `ulimit -c 0 -f ${spec.fileMB * 1024} -u ${spec.processes * threadsPerProcess} 2>/dev/null`,
    "echo 1000 2>/dev/null >/proc/self/oom_score_adj",
    "echo >&3 && IFS= read -rd '' -u 3 || exit",
    'exec 3>&-; eval "$REPLY"',
  ].join("; ");
  const bubblewrap = [
    ...["--unshare-all", "--unshare-user", "--cap-drop", "ALL", "--new-session", "--die-with-parent"],
    ...["--info-fd", "4", "--chdir", writable.project, "--clearenv"],
    ...Object.entries(spec.env).flatMap(([name, value]) => ["--setenv", name, value]),
    ...mounts,
    // Bash reads ~/.bashrc when its input is a socket, which Node's pipes are.
    ...["/bin/bash", "--norc", "-c", shell, "bash"],
  ];
  return spawn("/bin/bash", ["--norc", "-c", `exec bwrap "$@" > >(${keepEnds}) 2>&1 5>&-`, "bash", ...bubblewrap], {
    cwd: "/",
    env: { PATH: spec.hostPath },
    stdio: ["pipe", "pipe", "ignore", "pipe", "pipe", "pipe"],
  });
}
