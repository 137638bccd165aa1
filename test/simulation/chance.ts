import { createHash } from "node:crypto";

/** Dice that give the same rolls for the same name. */
export function chance(name: string) {
  let rolls = 0;
  const next = () => createHash("sha256").update(`${name}:${rolls++}`).digest().readUInt32BE() / 2 ** 32;
  return {
    odds: (share: number) => next() < share,
    pick: <T>(list: readonly T[]) => list[Math.floor(next() * list.length)],
    weighted<T extends string>(weights: Record<T, number>): T {
      const entries = Object.entries(weights) as [T, number][];
      let left = next() * entries.reduce((sum, [, weight]) => sum + weight, 0);
      for (const [key, weight] of entries) {
        left -= weight;
        if (left < 0) return key;
      }
      throw new Error("Nothing has any weight.");
    },
  };
}

export type Chance = ReturnType<typeof chance>;
