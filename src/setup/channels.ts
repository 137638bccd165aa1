import {
  type APIGuildForumChannel,
  ChannelType,
  DiscordAPIError,
  type GuildBasedChannel,
  type GuildMember,
  OverwriteType,
  Routes,
} from "discord.js";
import { isPrivate } from "../discord/server.ts";
import { withStatusTags } from "../discord/tags.ts";
import { UserError } from "../platform/user-error.ts";
import type { Application } from "./application.ts";
import type { Choice } from "./guide.ts";
import { type Interview, mayCreate } from "./interview.ts";

const forums = [
  { kind: "bugs", about: "bug reports", name: "bug-reports", likely: /bug/i },
  { kind: "features", about: "feature requests", name: "feature-requests", likely: /feature|suggest|idea/i },
  { kind: "questions", about: "questions", name: "questions", likely: /question|\bask\b|help|support/i },
] as const;
const botChannelName = "bug-bot";

export async function chooseChannels(interview: Interview, app: Application, me: GuildMember): Promise<void> {
  const channels = new Channels(interview, app, me);
  await channels.chooseForums();
  await channels.chooseBotChannel();
  await channels.chooseTeamChannels();
  await channels.addTags();
}

class Channels {
  readonly #interview: Interview;
  readonly #app: Application;
  readonly #me: GuildMember;
  readonly #firstTime: boolean;

  constructor(interview: Interview, app: Application, me: GuildMember) {
    this.#interview = interview;
    this.#app = app;
    this.#me = me;
    this.#firstTime = this.#chosenForums().length === 0;
  }

  /** A forum that the owner left out, or took out of the file, is not asked about again. */
  async chooseForums(): Promise<void> {
    const { flags, guide, file } = this.#interview;
    for (const { kind, about, name, likely } of forums) {
      const all = this.#visible().filter((channel) => channel.isThreadOnly());
      const free = all.filter(({ id }) => !this.#chosenForums().includes(id));
      const flag = flags[kind];
      let id = flag && (flag === "none" ? flag : named(all, flag, `--${kind}`, "forum"));
      if (!id && this.#firstTime) {
        id = await guide.pick({
          message: `Which forum takes ${about}?`,
          instead: `pass --${kind}`,
          choices: [...free.map(choice), { value: "new", label: `Create #${name}` }, { value: "none", label: "None" }],
          suggestion: free.find((channel) => likely.test(channel.name))?.id ?? (flags.create ? "new" : "none"),
        });
      }
      if (id === "new") {
        const make = (): Promise<GuildBasedChannel> =>
          this.#me.guild.channels.create({ name, type: ChannelType.GuildForum });
        id = (await this.#managing(`create #${name}`, make)).id;
        guide.say(`Created the forum #${name}.`);
      }
      if (id === "none") file.remove(`discord.forums.${kind}`);
      else this.#set(`discord.forums.${kind}`, id);
    }
    if (this.#chosenForums().length === 0) {
      throw new UserError(
        "The bot needs at least one forum. Run this again and choose one, or pass --bugs or --create.",
      );
    }
  }

  async chooseBotChannel(): Promise<void> {
    const { flags, guide, file } = this.#interview;
    if (!flags.botChannel && file.get("discord.botChannel")) return;
    const hidden = this.#visible().filter((channel) => channel.type === ChannelType.GuildText && isPrivate(channel));
    let id = flags.botChannel
      ? named(hidden, flags.botChannel, "--bot-channel", "private text channel")
      : await guide.pick({
          message: "Which private channel is the bot's own? Only those that it has been added to are listed.",
          instead: "pass --bot-channel or --create",
          choices: [...hidden.map(choice), { value: "new", label: `Create #${botChannelName}` }],
          suggestion: hidden.find(({ name }) => /bug.?bot/i.test(name))?.id ?? (flags.create ? "new" : undefined),
        });
    if (id === "new") {
      id = (await this.#managing(`create #${botChannelName}`, () => this.#createBotChannel())).id;
      guide.say(`Created #${botChannelName}, which only the team and the bot can see.`);
    }
    this.#set("discord.botChannel", id);
  }

  async chooseTeamChannels(): Promise<void> {
    const { flags, guide, file } = this.#interview;
    const taken = [file.get("discord.botChannel"), ...this.#chosenForums()];
    const others = this.#visible().filter(
      (channel) => (channel.type === ChannelType.GuildText || channel.isThreadOnly()) && !taken.includes(channel.id),
    );
    let ids = flags.teamChannels?.map((name) => named(others, name, "--team-channels", "other channel"));
    if (!ids && this.#firstTime && others.length > 0) {
      ids = await guide.pickMany({
        message: "Where does the team talk? The bot reads there before it acts, and never posts.",
        instead: "pass --team-channels",
        choices: others.map(choice),
        required: false,
      });
    }
    this.#set("discord.teamChannels", ids);
  }

  async addTags(): Promise<void> {
    const { rest } = this.#app.client;
    const wanting: { id: string; name: string; available_tags: object[] }[] = [];
    for (const { id, name } of this.#visible().filter((channel) => this.#chosenForums().includes(channel.id))) {
      const available_tags = withStatusTags((await rest.get(Routes.channel(id))) as APIGuildForumChannel);
      if (available_tags) wanting.push({ id, name, available_tags });
    }
    const where = wanting.map(({ name }) => `#${name}`).join(", ");
    if (!where || !(await mayCreate(this.#interview, `Add the status tags to ${where}? It takes Manage Channels.`)))
      return;
    for (const { id, name, available_tags } of wanting) {
      await this.#managing(`add tags to #${name}`, () => rest.patch(Routes.channel(id), { body: { available_tags } }));
    }
    this.#interview.guide.say(`Added the status tags to ${where}.`);
  }

  /** It is private from its first moment. Setting overwrites afterwards would take Manage Roles. */
  #createBotChannel(): Promise<GuildBasedChannel> {
    const { guild, id: self } = this.#me;
    const members = [self, ...this.#interview.file.all("team.members")];
    return guild.channels.create({
      name: botChannelName,
      type: ChannelType.GuildText,
      permissionOverwrites: [
        { id: guild.id, type: OverwriteType.Role, deny: "ViewChannel" },
        ...members.map((id) => ({ id, type: OverwriteType.Member, allow: "ViewChannel" as const })),
      ],
    });
  }

  #managing<T>(what: string, change: () => Promise<T>): Promise<T> {
    return this.#interview.guide.untilRight(() =>
      change().catch((error: unknown): never => {
        if (!(error instanceof DiscordAPIError)) throw error;
        const link = this.#app.inviteLink("ManageChannels");
        const remedy = error.status === 403 ? `, or give the bot Manage Channels for now:\n${link}` : ".";
        throw new UserError(`Discord did not let me ${what} (${error.message}). Do it by hand${remedy}`);
      }),
    );
  }

  #visible(): GuildBasedChannel[] {
    const all = [...this.#me.guild.channels.cache.values()];
    return all.filter((channel) => channel.permissionsFor(this.#me).has("ViewChannel"));
  }

  #chosenForums(): string[] {
    return forums.flatMap(({ kind }) => this.#interview.file.all(`discord.forums.${kind}`));
  }

  #set(path: string, ids: string | string[] | undefined): void {
    this.#interview.file.set(path, ids, Object.fromEntries(this.#visible().map(({ id, name }) => [id, name])));
  }
}

function choice({ id, name }: GuildBasedChannel): Choice {
  return { value: id, label: `#${name}` };
}

function named(among: GuildBasedChannel[], wanted: string, flag: string, kind: string): string {
  const found = among.filter(({ id, name }) => id === wanted || name === wanted.replace(/^#/, "").toLowerCase());
  if (found.length > 1) throw new UserError(`${flag}: several channels are called "${wanted}". Give the id instead.`);
  if (found[0]) return found[0].id;
  const listed = among.map(({ name }) => `#${name}`).join(", ") || "none";
  throw new UserError(`${flag}: the bot sees no ${kind} "${wanted}". Add it to that channel, or pick from: ${listed}.`);
}
