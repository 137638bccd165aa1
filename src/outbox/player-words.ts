import { literal } from "../discord/escape.ts";
import { attachmentLimits } from "../guard/attachments.ts";
import type { NoFault } from "../tickets/status.ts";
import type { Kind } from "../workshop/contract.ts";

/** Everything that bugbot says to players in its own fixed words. None of it promises, or claims more than the facts. */

export const walkBack = "Update on this one — after a closer look…";

/** In place of a handle that has been forgotten. */
export const nameless = "friend";

export function acknowledged(kind: Kind, count: number): string {
  if (count > 1)
    return `Thanks, {player}. There are ${count} separate things here, so I'm tracking each one. I'll post any news in this thread.`;
  return kind === "bug"
    ? "Thanks for the report, {player}. I've logged it to be looked into, and I'll post any news here."
    : "Thanks for the idea, {player}. I've written it up for the team to consider, and I'll post any news here.";
}

export const joined =
  "Thanks, {player}. This sounds like something we've heard about already, so I've added your voice to it. I'll post any news here.";
export const unjoined = `${walkBack} this is not the same as the earlier report after all, {player}. I'm now tracking yours by itself.`;

export const noFault: Record<NoFault, string> = {
  "needs-info": "Thanks for bearing with me, {player}. What exactly did you do just before this happened?",
  "cannot-reproduce":
    "I tried, {player}, but I couldn't make this happen. If you see it again, could you tell me the exact steps?",
  "already-fixed":
    "I can't make this happen on the team's newest build, {player}. If you still see it after the next update, please tell me here.",
  "works-as-intended":
    "I had a look, {player}, and this seems to be how it's meant to work. If I've misunderstood, tell me more and I'll look again.",
};
export const foundAfterAll = `${walkBack} I was able to make this happen after all, {player}. Sorry for the earlier answer.`;

export const settled: Record<Kind, string> = {
  bug: "The team has talked this through and agreed on how it should work, {player}. I can't give a date, but I'll post any news here.",
  feature:
    "Good news, {player}: the team would like to take this idea on. I can't give a date, but I'll post any news here.",
};
export const declined =
  "Thank you for bringing this up, {player}. The team gave it real thought and decided to leave things as they are for now. Please keep the ideas coming.";
export const reconsidered = `${walkBack} the team is thinking about this again, {player}, so please set aside what I said earlier. I'll tell you where it lands.`;

export const drafted: Record<Kind, string> = {
  bug: "I reproduced this, {player}, and a possible fix is now with the team for review. It isn't in the game yet. If it ships, I'll tell you here.",
  feature:
    "A first version of this is now with the team for review, {player}. It isn't in the game yet. If it ships, I'll tell you here.",
};
export const notTaken = `${walkBack} the team didn't take the change that I mentioned, {player}. Your report is still with them.`;
export const closed = "The team has looked at this and closed it, {player}. Thank you for taking the time to tell us.";

export const notClosed = `${walkBack} the team has opened this again, {player}. I'll post any news here.`;

export function shipped(kind: Kind, version: string | null): string {
  const where = version ? `in ${literal(version)}` : "in the live game";
  return `${kind === "bug" ? "The fix for this is" : "This is now"} out ${where}, {player}. Thanks for helping! Does it work for you?`;
}
export const reopened = `${walkBack} that change didn't settle it, {player}. Sorry about that. I've reopened this for the team.`;
export const retracted = `${walkBack} one of my earlier replies here wasn't right, {player}, so I've taken it down. Sorry about that.`;

export function cannotRead(reasons: ("too-large" | "unreadable")[]): string {
  const trouble = reasons.includes("too-large") ? "was too big for me" : "is of a kind that I can't read";
  const megabytes = (bytes: number): string => `${Math.round(bytes / 1e5) / 10} MB`;
  return (
    `One of your attachments ${trouble}, {player}. Could you send a screenshot (PNG, JPEG, GIF or WebP, up to ` +
    `${megabytes(attachmentLimits.imageBytes)}), or just the part that matters as text (up to ${Math.floor(attachmentLimits.textBytes / 1000)} kB)?`
  );
}

/** Private answers to a player's own click or command. */
export const privately = {
  teamOnly: "Sorry, only the dev team can use this.",
  notYours:
    "These buttons are for the people who reported this. If you're seeing a problem, a new post is very welcome.",
  outOfDate: "That question is out of date, but thank you! Any news will be in this thread.",
  works: "Lovely, thanks for checking!",
  stillBroken: "Thanks for checking. I've reopened it.",
  forgotten:
    "Done. I've removed your messages and your handle from my records. Your posts on Discord itself are yours to delete.",
  trouble: "Sorry, that didn't go through. Please try again in a minute.",
};
