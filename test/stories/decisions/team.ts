import type { GameFix } from "../../../demo/script/game-fixes.ts";
import type { Message, User } from "../../../demo/stand-ins/discord/index.ts";
import type { World } from "../../support/world.ts";

/** What the team does and sees in the stories about decisions and pull requests. */

export async function bothChoose(world: World, card: Message, option: string | RegExp) {
  for (const member of world.team) await world.vote(member, card, option);
}

export async function fillIn(
  world: World,
  member: User,
  card: Message,
  button: RegExp,
  fields: Record<string, string>,
) {
  const submitted = await world.discord.submit(world.discord.click(member, card, button), fields);
  return (await submitted.reply).text;
}

export function shows(world: World, card: Message, words: RegExp) {
  return world.until(() => words.test(card.text));
}

export async function answerTo(world: World, command: string, ticket: string, more = {}, member = world.team[0]) {
  return (await world.command(command, { ticket, ...more }, member)).text;
}

/** The first line of `/bugbot ticket`. */
export async function standing(world: World, ticket: string) {
  return (await answerTo(world, "ticket", ticket)).split("\n")[0] ?? "";
}

export async function attached(world: World, ticket: string, ending: "txt" | "diff" = "txt") {
  const { attachments } = await world.command("ticket", { ticket });
  return attachments.find(({ name }) => name === `${ticket}.${ending}`)?.data.toString() ?? "";
}

export function callThreads(world: World) {
  return world.discord.threads(world.discord.ids.botChannel);
}

/** Starts a run, does something while the writer is at work, and gives the run's summary. */
export async function whileWriting(world: World, act: () => unknown) {
  const { reached, release } = world.stall("write");
  const run = world.run();
  await reached;
  await act();
  release();
  return (await run).text;
}

/** A person makes the same change on the default branch. */
export async function fixByHand(world: World, { edits }: GameFix) {
  for (const edit of edits)
    await world.github.commit({ [edit.path]: (await world.github.file(edit.path)).replace(edit.old, edit.new) });
}

export async function onlyPull(world: World) {
  const [pull, ...others] = await world.github.pulls();
  if (!pull || others.length > 0) throw new Error(`There are ${others.length + (pull ? 1 : 0)} pull requests.`);
  return pull;
}
