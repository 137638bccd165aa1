export interface Fault {
  method?: string;
  /** Tested against the path with its query. */
  path: RegExp;
  body?: RegExp;
  /** Whether the fault strikes before or after the request takes effect. */
  when: "before" | "after";
  /** How many matching requests it strikes; 1 unless given. */
  times?: number;
  respond: "hold" | "drop" | FaultReply;
}

interface FaultReply {
  status: number;
  body?: unknown;
  headers?: Record<string, string>;
}

export interface FaultHandle {
  /** Resolves when the fault first strikes. For "after", the request has taken effect by then. */
  hit: Promise<void>;
  /** Lets held requests go on. With `discard` their connections are cut, so a "before" one never takes effect. */
  release(options?: { discard?: boolean }): void;
  /** Stops striking new requests. */
  remove(): void;
}

interface Armed {
  fault: Fault;
  left: number;
  onHit(): void;
  discarded: Promise<boolean>;
}

/** The failures that a test has planned for one stand-in. */
export class Faults {
  readonly #armed = new Set<Armed>();

  add(fault: Fault): FaultHandle {
    let onHit!: () => void;
    let onRelease!: (discard: boolean) => void;
    const hit = new Promise<void>((resolve) => {
      onHit = resolve;
    });
    const discarded = new Promise<boolean>((resolve) => {
      onRelease = resolve;
    });
    const armed: Armed = { fault, left: fault.times ?? 1, onHit, discarded };
    this.#armed.add(armed);
    return {
      hit,
      release: (options = {}) => onRelease(options.discard ?? false),
      remove: () => void this.#armed.delete(armed),
    };
  }

  /** Runs `effect` under the first matching fault. Null means that the connection must be cut. */
  async around<R>(
    call: { method: string; target: string; body: Buffer },
    effect: () => Promise<R>,
  ): Promise<R | FaultReply | null> {
    const armed = [...this.#armed].find(
      ({ fault }) =>
        (fault.method ?? call.method) === call.method &&
        fault.path.test(call.target) &&
        (fault.body?.test(call.body.toString()) ?? true),
    );
    if (!armed) return effect();
    if (--armed.left <= 0) this.#armed.delete(armed);

    const { when, respond } = armed.fault;
    const done = when === "after" ? await effect() : undefined;
    armed.onHit();
    if (respond === "drop") return null;
    if (respond !== "hold") return respond;
    if (await armed.discarded) return null;
    return done ?? effect();
  }
}
