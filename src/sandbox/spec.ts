/** All that a sandbox may see and use. It is plain JSON, because the bot sends it to a worker. */
export interface SandboxSpec {
  /** Holds the `writable` folders. The sandbox cannot reach this folder itself, so it cannot swap them for links. */
  dir: string;
  /** Readable besides the system's folders. */
  read: string[];
  /** Hidden even under a readable folder. A deeper path in `read` shows through. */
  hide: string[];
  env: Record<string, string>;
  /** The PATH on which to find bubblewrap. */
  hostPath: string;
  memoryMB: number;
  processes: number;
  fileMB: number;
  /** Only for `project.setup`: the socket of the proxy that leads to `sandbox.setupHosts`. */
  proxySocket?: string;
}

/** Every checkout appears at the same paths, so that a virtualenv or a build cache still works in a copy. */
export const writable = { project: "/sandbox/project", home: "/sandbox/home", tmp: "/tmp", shm: "/dev/shm" } as const;
export const proxySocketInside = "/sandbox/proxy.sock";
