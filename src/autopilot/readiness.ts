import { durationHint, parseDuration } from "../config/duration.ts";
import type { Settings, SettingsWith } from "../config/settings.ts";
import { findBrowser } from "../explore/chromium.ts";
import { UserError } from "../platform/user-error.ts";

const longestMs = 7 * 86_400_000;

/** How long a person asked autopilot to run, in milliseconds. */
export function lengthOf(duration: string): number {
  const ms = parseDuration(duration);
  if (ms === undefined) throw new UserError(`I cannot read that duration: ${durationHint}.`);
  if (ms > longestMs) throw new UserError("Autopilot runs for at most 7 days. Give a shorter duration.");
  return ms;
}

/** The same settings, once it is sure that there is a site and a browser. */
export function readyToExplore(settings: Settings): SettingsWith<"autopilot"> {
  const { autopilot } = settings;
  if (!autopilot) throw new UserError("Autopilot has no site to explore. Set autopilot.url in bugbot.yaml.");
  findBrowser(autopilot.browser);
  return { ...settings, autopilot };
}
