import { createHash } from "node:crypto";

/** 24 characters, so that it also fits in a Discord nonce. */
export function digest(...parts: unknown[]): string {
  return createHash("sha256").update(JSON.stringify(parts)).digest("hex").slice(0, 24);
}
