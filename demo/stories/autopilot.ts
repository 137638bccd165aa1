import { findBrowser } from "../../src/explore/chromium.ts";
import { messageOf } from "../../src/platform/user-error.ts";
import type { Stage } from "../stage.ts";
import type { Epilogue } from "./story.ts";

/** Autopilot finds the planted bugs in a real browser, drafts the small fixes, and leaves the payment bug to people. */
export async function autopilot(stage: Stage): Promise<Epilogue> {
  try {
    findBrowser(undefined);
  } catch (error) {
    // What earlier stories have to show is still worth printing.
    if (stage.publicMessages().length === 0) throw error;
    console.error(`The autopilot story was skipped. ${messageOf(error)}`);
    return {};
  }
  const { text: reply } = await stage.discord.command(stage.team[0], "bugbot autopilot", { duration: "10m" }).reply;
  if (!reply.startsWith("Autopilot started")) throw new Error(reply);
  const notes = /^Notes: `(.+?)`/m;
  const { text } = await stage.until(() => stage.privateMessages().find(({ text }) => notes.test(text)), 660_000);
  if (!text.includes("Autopilot finished")) throw new Error(text);
  return { runDirectory: notes.exec(text)?.[1] };
}
