const unitMs: Record<string, number> = { w: 604_800_000, d: 86_400_000, h: 3_600_000, m: 60_000, s: 1000 };
const part = /(\d+(?:\.\d+)?)\s*(w(?:eeks?)?|d(?:ays?)?|h(?:ours?|rs?)?|m(?:in(?:ute)?s?)?|s(?:ec(?:ond)?s?)?)\s*/g;

export const durationHint = "write a duration with its unit, such as 30m, 2h, 1h30m or 90d";

/** Milliseconds in "2h" or "1h 30m". A bare number is ambiguous, so it gives undefined like any other non-duration. */
export function parseDuration(text: string): number | undefined {
  // A lone capital M often means months. The length keeps the pattern quick.
  if (text.length > 50 || /^\s*[\d.]+\s*M\s*$/.test(text)) return undefined;
  let ms = 0;
  const rest = text
    .trim()
    .toLowerCase()
    .replace(part, (_: string, amount: string, unit: string): string => {
      ms += Number(amount) * (unitMs[unit.charAt(0)] ?? 0);
      return "";
    });
  return rest === "" && ms >= 1 ? Math.round(ms) : undefined;
}

/** For a setting, which the schema has already checked. */
export function milliseconds(setting: string): number {
  return parseDuration(setting) ?? 0;
}
