import { REST } from "@discordjs/rest";
import {
  ApplicationCommandOptionType,
  ApplicationCommandType,
  type AutocompleteInteraction,
  type Interaction,
  MessageFlags,
  type RepliableInteraction,
  Routes,
} from "discord.js";
import type { Bot } from "../src/bot/bot.ts";
import { discordLimits, discordLink } from "../src/discord/components.ts";
import { ModelDown } from "../src/model/errors.ts";
import { OverBudget } from "../src/model/meter.ts";
import { privately } from "../src/outbox/player-words.ts";
import { clip, oneLine } from "../src/platform/text.ts";
import { UserError } from "../src/platform/user-error.ts";
import { reportOf } from "../src/tickets/facts.ts";
import { labelOf } from "../src/tickets/names.ts";
import { commands, components } from "./catalogue.ts";
import type { Answer, Component } from "./command.ts";
import retract, { retractMenu } from "./components/retract.ts";
import forgetMe from "./forget-me.ts";

export async function registerCommands(bot: Bot): Promise<void> {
  const { client, settings } = bot.server;
  for (const { name, tick } of commands) {
    if (tick) bot.studio.changes.on("tick", () => bot.background(`carry on with ${name}`, tick(bot)));
  }
  const subcommands = commands.map(({ name, description, options }) => ({
    type: ApplicationCommandOptionType.Subcommand,
    name,
    description,
    options,
  }));
  const body = [
    { name: "bugbot", description: "Run and steer bugbot (dev team only)", options: subcommands },
    { name: forgetMe.name, description: forgetMe.description },
    { name: retractMenu, type: ApplicationCommandType.Message },
  ];
  const rest = new REST({ api: settings.apiUrl }).setToken(client.token ?? "");
  await rest.put(Routes.applicationGuildCommands(client.application?.id ?? "", settings.guild), { body });
}

/** The one way in for commands, buttons and forms: check who asks, acknowledge at once, then do the work. */
export async function answer(bot: Bot, interaction: Interaction): Promise<void> {
  if (interaction.guildId !== bot.server.settings.guild) return;
  const onTeam = bot.server.onTeam(interaction.user.id);
  if (interaction.isAutocomplete()) return suggestTickets(bot, interaction, onTeam);
  if (!interaction.isRepliable()) return;

  const { component, args } = componentOf(interaction);
  const forPlayers =
    component?.forPlayers || (interaction.isChatInputCommand() && interaction.commandName === forgetMe.name);
  if (!onTeam && !forPlayers) {
    await interaction.reply({ content: privately.teamOnly, flags: MessageFlags.Ephemeral });
    return;
  }
  if (component?.form && !interaction.isModalSubmit()) return void (await interaction.showModal(component.form(args)));

  await interaction.deferReply({ flags: MessageFlags.Ephemeral });
  const given = await work(bot, interaction, component, args).catch((error: unknown): string => {
    const explained = error instanceof UserError || error instanceof ModelDown || error instanceof OverBudget;
    if (!explained) bot.studio.log.error({ err: error }, "a command broke");
    if (!onTeam) return privately.trouble;
    return explained ? error.message : "That did not work. The log has the cause. Try again in a minute.";
  });
  const message: Exclude<Answer, string> = typeof given === "string" ? { content: given } : given;
  const files = message.files?.map(({ name, text }) => ({ name, attachment: Buffer.from(text) })) ?? [];
  await interaction.editReply({
    content: clip(message.content, discordLimits.content),
    components: message.components,
    files: message.image ? [...files, message.image] : files,
  });
}

function componentOf(interaction: RepliableInteraction): { component?: Component; args: string[] } {
  if (interaction.isMessageContextMenuCommand()) return { component: retract, args: [interaction.targetId] };
  const [name, ...args] = "customId" in interaction ? interaction.customId.split(":") : [];
  return { component: components.find((each) => each.name === name), args };
}

async function work(
  bot: Bot,
  interaction: RepliableInteraction,
  component: Component | undefined,
  args: string[],
): Promise<Answer> {
  const by = { id: interaction.user.id, handle: interaction.user.username };
  if (interaction.isChatInputCommand()) {
    const { options, commandName } = interaction;
    const command =
      commandName === forgetMe.name ? forgetMe : commands.find(({ name }) => name === options.getSubcommand());
    if (command) return command.run({ bot, by, options });
  }
  if (!component) throw new UserError("That is from an older version of me. Use `/bugbot status` for a fresh view.");
  const message = "message" in interaction ? interaction.message : undefined;
  return component.run({
    bot,
    by,
    args,
    link: discordLink(bot.server.settings.guild, interaction.channelId ?? "", message?.id),
    field: (name: string): string =>
      interaction.isModalSubmit() ? interaction.fields.getTextInputValue(name).trim() : "",
  });
}

async function suggestTickets({ studio }: Bot, interaction: AutocompleteInteraction, onTeam: boolean): Promise<void> {
  const typed = interaction.options.getFocused().toLowerCase();
  const choices = (onTeam ? studio.ledger.all().reverse() : []).map((ticket) => ({
    name: `${labelOf(ticket)} ${reportOf(ticket).summary}`,
    value: labelOf(ticket),
  }));
  const matching = choices.filter(({ name }) => name.toLowerCase().includes(typed)).slice(0, 25);
  await interaction.respond(matching.map(({ name, value }) => ({ name: oneLine(name, 100), value })));
}
