import {
  type APIActionRowComponent,
  type APIButtonComponent,
  type APIModalInteractionResponseCallbackData,
  ButtonStyle,
  ComponentType,
  TextInputStyle,
} from "discord.js";
import { clip, oneLine } from "../platform/text.ts";

export type Row = APIActionRowComponent<APIButtonComponent>;
/** A component's file name, then its arguments. All that a click needs is in it, so buttons outlive a restart. */
export type Address = [name: string, ...args: (string | number)[]];
type Colour = ButtonStyle.Primary | ButtonStyle.Secondary | ButtonStyle.Success | ButtonStyle.Danger;

export const discordLimits = { content: 2000, rows: 5, buttonsPerRow: 5 };

export function button(label: string, address: Address, style: Colour = ButtonStyle.Secondary): APIButtonComponent {
  return { type: ComponentType.Button, style, label: oneLine(label, 80), custom_id: address.join(":") };
}

export function linkButton(label: string, url: string): APIButtonComponent {
  return { type: ComponentType.Button, style: ButtonStyle.Link, label: oneLine(label, 80), url };
}

/** Each group starts a row of its own, and wraps when the row is full. */
export function rows(...groups: APIButtonComponent[][]): Row[] {
  const { buttonsPerRow } = discordLimits;
  return groups.flatMap((group) =>
    Array.from(
      { length: Math.ceil(group.length / buttonsPerRow) },
      (_, row): Row => ({
        type: ComponentType.ActionRow,
        components: group.slice(row * buttonsPerRow, (row + 1) * buttonsPerRow),
      }),
    ),
  );
}

export interface Field {
  name: string;
  label: string;
  limit: number;
  optional?: boolean;
}

export function form(title: string, address: Address, fields: Field[]): APIModalInteractionResponseCallbackData {
  return {
    title: clip(title, 45),
    custom_id: address.join(":"),
    components: fields.map(({ name, label, limit, optional }) => ({
      type: ComponentType.Label,
      label,
      component: {
        type: ComponentType.TextInput,
        custom_id: name,
        style: limit > 200 ? TextInputStyle.Paragraph : TextInputStyle.Short,
        max_length: limit,
        required: !optional,
      },
    })),
  };
}

export function discordLink(guild: string, channel: string, message?: string): string {
  return `https://discord.com/channels/${guild}/${channel}${message ? `/${message}` : ""}`;
}
