import { z } from "zod";
import type { Guild } from "../guild.ts";
import { type Interaction, InteractionType } from "../interaction.ts";
import { addMessage, type Draft, editMessage, removeMessage } from "../messages.ts";
import { invalid, parse, Refusal } from "../refusal.ts";
import { choices } from "../schemas/command.ts";
import { modalBody } from "../schemas/message.ts";
import { isEphemeral, type Message, MessageFlag, MessageType } from "../types.ts";
import { wireMessage } from "../wire.ts";
import { draftOf } from "./messages.ts";
import type { ApiRequest, Routes } from "./route.ts";

const Answer = { reply: 4, defer: 5, deferUpdate: 6, update: 7, choices: 8, modal: 9 };
const callback = z.object({ type: z.int(), data: z.unknown().default({}) });

export const interactionRoutes: Routes = {
  "POST /interactions/:id/:token/callback": (request, id, token) => {
    const { guild, body, query } = request;
    const interaction = guild.interactions.get(token);
    if (interaction?.id !== id || interaction.missed) throw new Refusal("unknownInteraction");
    if (interaction.ackMs !== null) throw new Refusal("answeredTwice");
    const { type, data } = parse(callback, body);
    if (!answersTo(interaction).includes(type)) throw invalid("type", `${type} cannot answer this interaction`);
    answer({ ...request, body: data }, interaction, type);
    interaction.ackMs = interaction.ageMs;
    guild.changed();
    if (query.with_response !== "true") return undefined;
    const message = interaction.original;
    return {
      interaction: {
        id,
        type: interaction.opening.type,
        response_message_id: message?.id,
        response_message_loading: type === Answer.defer,
        response_message_ephemeral: message && isEphemeral(message),
      },
      resource: { type, message: message && wireMessage(guild, message) },
    };
  },

  "POST /webhooks/:application/:token": (request, _application, token) => {
    const { guild } = request;
    const interaction = answered(guild, token);
    const { original } = interaction;
    // The first follow-up after a deferred reply fills the placeholder, and so keeps its visibility.
    const message =
      original && original.flags & MessageFlag.loading
        ? update(guild, interaction, original, draftOf(request))
        : send(guild, interaction, draftOf(request));
    return wireMessage(guild, message);
  },

  "GET /webhooks/:application/:token/messages/:message": ({ guild }, _application, token, id) =>
    wireMessage(guild, responseOf(answered(guild, token), id)),

  "PATCH /webhooks/:application/:token/messages/:message": (request, _application, token, id) => {
    const { guild } = request;
    const interaction = answered(guild, token);
    return wireMessage(guild, update(guild, interaction, responseOf(interaction, id), draftOf(request)));
  },

  "DELETE /webhooks/:application/:token/messages/:message": ({ guild }, _application, token, id) =>
    removeMessage(guild, responseOf(answered(guild, token), id)),
};

function answersTo({ opening: { type, source } }: Interaction): number[] {
  if (type === InteractionType.autocomplete) return [Answer.choices];
  const updates = source ? [Answer.deferUpdate, Answer.update] : [];
  return [Answer.reply, Answer.defer, ...updates, ...(type === InteractionType.modal ? [] : [Answer.modal])];
}

function answer(request: ApiRequest, interaction: Interaction, type: number): void {
  const { guild, body } = request;
  const { source } = interaction.opening;
  if (type === Answer.choices) interaction.shownChoices = parse(z.object({ choices }), body).choices;
  else if (type === Answer.modal) interaction.shownModal = parse(modalBody, body);
  else if (type === Answer.reply) interaction.original = send(guild, interaction, draftOf(request));
  else if (type === Answer.defer) {
    const { flags } = draftOf(request);
    if ((flags ?? 0) & ~MessageFlag.ephemeral) throw invalid("flags", "a deferred reply takes only the ephemeral flag");
    interaction.original = send(guild, interaction, { flags }, MessageFlag.loading);
  } else if (source) {
    if (type === Answer.update) update(guild, interaction, source, draftOf(request));
    interaction.original = source;
  }
}

function send(guild: Guild, interaction: Interaction, draft: Draft, loading: number = 0): Message {
  const { type, user, channel, name } = interaction.opening;
  const settable = MessageFlag.ephemeral | MessageFlag.suppressEmbeds | MessageFlag.silent;
  const message = addMessage(guild, guild.channel(channel), guild.bot, draft, {
    type: type === InteractionType.command ? MessageType.command : MessageType.plain,
    flags: ((draft.flags ?? 0) & settable) | loading,
    answers: { id: interaction.id, type, user, name },
  });
  if (!loading) interaction.responses.push(message);
  return message;
}

function update(guild: Guild, interaction: Interaction, message: Message, draft: Draft): Message {
  editMessage(guild, message, draft);
  if (!interaction.responses.includes(message)) interaction.responses.push(message);
  return message;
}

function answered(guild: Guild, token: string): Interaction {
  const interaction = guild.interactions.get(token);
  if (!interaction || interaction.ageMs > guild.portal.tokenMs) throw new Refusal("expiredToken");
  if (interaction.ackMs === null) throw new Refusal("unknownWebhook");
  return interaction;
}

function responseOf({ original, responses }: Interaction, id: string): Message {
  const message = id === "@original" ? original : [original, ...responses].find((one) => one?.id === id);
  if (!message || message.deleted) throw new Refusal("unknownMessage");
  return message;
}
