import type { Role } from "../config/settings.ts";
import { dollars } from "../platform/text.ts";

/** Rule 12. Each call reserves its worst case first, so that calls in parallel cannot pass a budget together. */
export interface Meter {
  /** Whom the calls are about, such as "ticket-12" or "author-123". Transcripts are filed, and deleted, under it. */
  about?: string;
  /** Throws OverBudget. The returned function replaces the reservation with the real cost. */
  reserve(role: Role, worstCaseUsd: number): Promise<Settle>;
}
export type Settle = (actualUsd: number) => Promise<void>;

export class OverBudget extends Error {
  readonly scope: "ticket" | "run" | "day" | "author" | "deadline";

  constructor(scope: OverBudget["scope"], message: string) {
    super(message);
    this.scope = scope;
  }
}

/** One ticket's budget, for commands that have no database. */
export function memoryMeter(limitUsd: number): Meter & { spent(): number } {
  let settled = 0;
  let reserved = 0;
  return {
    spent: (): number => settled,
    async reserve(_: Role, worstCaseUsd: number): Promise<Settle> {
      if (settled + reserved + worstCaseUsd > limitUsd) {
        const figures = `${dollars(settled)} of ${dollars(limitUsd)} is spent`;
        throw new OverBudget("ticket", `${figures}, and the next model call could cost ${dollars(worstCaseUsd)}.`);
      }
      reserved += worstCaseUsd;
      return async (actualUsd: number): Promise<void> => {
        reserved -= worstCaseUsd;
        settled += actualUsd;
      };
    },
  };
}
