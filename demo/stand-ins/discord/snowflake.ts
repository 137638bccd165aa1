const epoch = 1_420_070_400_000;
let issued = 0;

export function snowflake(at: Date = new Date()): string {
  return String((BigInt(at.getTime() - epoch) << 22n) | BigInt(issued++ % 2 ** 22));
}

export function timeOf(id: string): Date {
  return new Date(Number(BigInt(id) >> 22n) + epoch);
}

export function oldestFirst(a: { id: string }, b: { id: string }): number {
  return Number(BigInt(a.id) - BigInt(b.id));
}
