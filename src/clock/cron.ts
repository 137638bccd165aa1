import { Cron } from "croner";

/** The first time after `after` that a five-field cron line names. Null if it is no such line, or names no real date. */
export function nextCronTime(line: string, after: Date): Date | null {
  // With a colon, croner reads the text as a date.
  if (line.includes(":")) return null;
  try {
    return new Cron(line, { mode: "5-part" }).nextRun(after);
  } catch {
    return null;
  }
}
