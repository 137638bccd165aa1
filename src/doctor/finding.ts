import { messageOf } from "../platform/user-error.ts";

/** `unsafe` is a failure that `bugbot start` refuses to run with. */
export type Level = "ok" | "warn" | "fail" | "unsafe";

/** One line of the doctor's report. Unless it is ok, the text ends with the remedy. */
export interface Finding {
  name: string;
  level: Level;
  text: string;
}

export type Verdict = [Level, string];

/** Most of bugbot's errors already name their remedy, so one that is thrown becomes the finding. */
export async function check(
  name: string,
  look: () => Verdict | Promise<Verdict>,
  ifThrown: Level = "fail",
): Promise<Finding> {
  try {
    const [level, text] = await look();
    return { name, level, text };
  } catch (error) {
    return { name, level: ifThrown, text: messageOf(error) };
  }
}

export function failed({ level }: Finding): boolean {
  return level === "fail" || level === "unsafe";
}
