import { z } from "zod";
import type { Interaction, Message, User } from "../stand-ins/discord/index.ts";
import { type Action, actionSchema } from "./action.ts";
import { commandDialog, modalDialog } from "./dialogs.ts";
import type { Scene } from "./scene.ts";
import { type Slash, slashCommands, typedValue } from "./slash.ts";

const request = z.object({ action: actionSchema, fields: z.record(z.string(), z.array(z.string())).default({}) });
type Fields = z.output<typeof request>["fields"];

/** What the browser should do next. */
interface Outcome {
  go?: string;
  dialog?: string;
  choices?: object[];
}

/** Does what a visitor asked for. Anything thrown is shown to them. */
export async function perform(scene: Scene, body: unknown): Promise<Outcome> {
  const { discord, github, player } = scene;
  const { action, fields } = request.parse(body);
  const field = (name: string): string => fields[name]?.[0]?.trim() ?? "";
  switch (action.do) {
    case "post": {
      const post = discord.post(player, action.channel, action.title ?? field("title"), action.body ?? field("body"));
      return { go: `?forum=${post.id}` };
    }
    case "say":
      return say(scene, actor(scene, action.user), action.channel, action.text ?? field("text"));
    case "command":
      return run(scene, actor(scene, action.user), action.channel, findSlash(scene, action.name), fields);
    case "suggest": {
      const typed = Object.fromEntries(Object.keys(fields).map((name) => [name, field(name)]));
      const asked = discord.autocomplete(actor(scene, action.user), action.name, typed, { channel: action.channel });
      return { choices: await asked.choices };
    }
    case "click":
    case "select":
    case "menu":
      return outcomeOf(scene, use(scene, action, fields));
    case "submit": {
      const opener = discord.guild.interactions.get(action.token);
      if (!opener) throw new Error("That form is out of date. Open it again.");
      return outcomeOf(scene, await discord.submit(opener, fields));
    }
    case "merge":
      await github.merge(action.number, "squash");
      return {};
    case "release": {
      const tag = field("tag");
      if (!/^\w[\w.-]{0,39}$/.test(tag)) throw new Error("Give the release a version such as v1.1.0.");
      if (github.site.releases.some((one) => one.tag === tag)) throw new Error(`${tag} is out already. Pick another.`);
      await github.release(tag);
      return {};
    }
  }
}

function actor({ team, player }: Scene, id: string): User {
  const user = [player, ...team].find((one) => one.id === id);
  if (!user) throw new Error("This page is from an earlier demo. Reload it.");
  return user;
}

function findSlash(scene: Scene, typed: string): Slash {
  const all = slashCommands(scene);
  const found = all.find(({ name }) => `${typed} `.startsWith(`${name} `));
  if (!found) throw new Error(`There is no such command. Try ${all.map(({ name }) => `/${name}`).join(", ")}.`);
  return found;
}

/** Words after a command fill its first option. If it needs more than that, a form asks. */
async function say(scene: Scene, user: User, channel: string, text: string): Promise<Outcome> {
  if (!text.startsWith("/")) {
    scene.discord.say(user, channel, text);
    return {};
  }
  const slash = findSlash(scene, text.slice(1));
  const words = text.slice(slash.name.length + 1).trim();
  const [first, ...others] = slash.options;
  if ((words ? others : slash.options).some(({ required }) => required)) {
    return { dialog: commandDialog(slash, user.id, channel).markup };
  }
  return run(scene, user, channel, slash, first ? { [first.name]: [words] } : {});
}

function run(scene: Scene, user: User, channel: string, slash: Slash, fields: Fields): Promise<Outcome> {
  const values = slash.options.flatMap((option) => {
    const text = fields[option.name]?.[0];
    return text ? [[option.name, typedValue(option, text)]] : [];
  });
  return outcomeOf(scene, scene.discord.command(user, slash.name, Object.fromEntries(values), { channel }));
}

function use(scene: Scene, action: Extract<Action, { message: string }>, fields: Fields): Interaction {
  const { discord } = scene;
  const user = actor(scene, action.user);
  const message: Message =
    discord.guild.ephemerals.find(({ id }) => id === action.message) ??
    discord.guild.message(discord.channel(action.channel), action.message);
  if (action.do === "menu") return discord.contextMenu(user, message, action.name);
  if (action.do === "click") return discord.click(user, message, action.name);
  return discord.select(user, message, fields.choice ?? [], { menu: action.name });
}

async function outcomeOf(scene: Scene, interaction: Interaction): Promise<Outcome> {
  await interaction.acknowledged;
  const { shownModal, token } = interaction;
  return { dialog: shownModal && modalDialog(scene, shownModal, token).markup };
}
