/** PostgreSQL rejects NUL, and both it and the model's API reject lone surrogates. Players' text can hold both. */
export function storable(text: string): string {
  return text.toWellFormed().replaceAll("\0", "\u2400");
}

/** At most `limit` UTF-16 units, never cut inside an emoji. */
export function clip(text: string, limit: number): string {
  if (text.length <= limit) return text;
  return `${text.slice(0, limit - 1).replace(/[\ud800-\udbff]$/, "")}…`;
}

export function oneLine(text: string, limit: number): string {
  return clip(text.replace(/\s+/g, " ").trim(), limit);
}

export function firstLine(text: string): string {
  return text.split("\n", 1)[0] ?? "";
}

export function count(number: number, one: string, many: string = `${one}s`): string {
  return `${number} ${number === 1 ? one : many}`;
}

export function dollars(usd: number): string {
  return `$${usd.toFixed(2).replace(/\.00$/, "")}`;
}
