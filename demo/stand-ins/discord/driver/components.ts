import type { Guild } from "../guild.ts";
import { Interaction, InteractionType } from "../interaction.ts";
import { visibleChannel } from "../permissions.ts";
import type { Button, Label, Select } from "../schemas/message.ts";
import { isEphemeral, type Message, type User } from "../types.ts";

/** `version` is an index into `message.versions`, for a client that still shows an older one. */
type Seen = { version?: number };

export interface Components {
  /** `button` is a label or a custom id. */
  click(user: User, message: Message, button: string | RegExp, o?: Seen): Interaction;
  /** `options` are labels or values. `menu` is a placeholder or a custom id, needed if two menus offer the same. */
  select(user: User, message: Message, options: string | string[], o?: Seen & { menu?: string | RegExp }): Interaction;
  /** Submits the modal that answered `opener`. `fields` are keyed by label or custom id; the rest stay as shown. */
  submit(opener: Interaction, fields: Record<string, string | string[]>): Promise<Interaction>;
}

/** Like Discord's client, these can use only what the message or modal shows, and throw for anything else. */
export function components(guild: Guild): Components {
  function use(user: User, source: Message, data: object): Interaction {
    const channel = visibleChannel(guild, source.channelId, user);
    if (source.deleted) throw new Error("That message has been deleted.");
    if (isEphemeral(source) && source.answers?.user !== user) throw new Error("That message is for someone else.");
    return new Interaction(guild, { type: InteractionType.component, user, channel, source, data });
  }

  return {
    click(user, message, name, o = {}) {
      const buttons = shown(message, o).filter((one) => one.type === 2);
      const button = only(buttons, `button ${name}`, (one) => !one.url && called(name, one.label, one.custom_id));
      return use(user, message, { component_type: 2, custom_id: button.custom_id });
    },
    select(user, message, options, o = {}) {
      const wanted = [options].flat();
      const menus = shown(message, o).filter((one) => one.type === 3);
      const menu = only(menus, `menu with ${wanted.join(", ")}`, (one) =>
        o.menu ? called(o.menu, one.placeholder, one.custom_id) : wanted.every((name) => optionOf(one, name)),
      );
      return use(user, message, { component_type: 3, custom_id: menu.custom_id, values: picked(menu, wanted) });
    },
    async submit(opener, fields) {
      const modal = await opener.modal;
      const labels = modal.components.filter((one) => one.type === 18);
      const stray = Object.keys(fields).find(
        (key) => !labels.some((one) => called(key, one.label, one.component.custom_id)),
      );
      if (stray)
        throw new Error(`The modal has no field "${stray}". It has: ${labels.map((one) => one.label).join(", ")}.`);
      const filled = modal.components.map((one, index) => {
        const head = { type: one.type, id: index + 1 };
        if (one.type !== 18) return head;
        return { ...head, component: entered(one, fields[one.label] ?? fields[one.component.custom_id]) };
      });
      const { user, channel, source } = opener.opening;
      const data = { custom_id: modal.custom_id, components: filled };
      return new Interaction(guild, { type: InteractionType.modal, user, channel, source, data });
    },
  };
}

function shown(message: Message, { version = -1 }: Seen): (Button | Select)[] {
  return message.versions.at(version)?.components.flatMap((row) => row.components) ?? [];
}

function called(wanted: string | RegExp, ...names: (string | null | undefined)[]): boolean {
  return names.some((name) => name && (typeof wanted === "string" ? name === wanted : wanted.test(name)));
}

function only<C extends Button | Select>(all: C[], what: string, matches: (one: C) => boolean): C {
  const [found, second] = all.filter(matches);
  if (!found || second) {
    const names = all.map((one) => `${one.type === 2 ? one.label : one.placeholder} (${one.custom_id ?? "link"})`);
    throw new Error(
      `The message has ${found ? "more than one" : "no"} ${what}. It has: ${names.join(", ") || "none"}.`,
    );
  }
  if (found.disabled) throw new Error(`The ${what} is disabled.`);
  return found;
}

function optionOf(menu: Select, name: string): string | undefined {
  return (menu.options.find(({ value }) => value === name) ?? menu.options.find(({ label }) => label === name))?.value;
}

function picked(menu: Select, names: string[]): string[] {
  const least = menu.required === false ? 0 : menu.min_values;
  if (names.length < least || names.length > menu.max_values) throw new Error(`Pick ${least} to ${menu.max_values}.`);
  return names.map((name) => {
    const value = optionOf(menu, name);
    if (value === undefined) throw new Error(`The menu has no option "${name}".`);
    return value;
  });
}

function entered({ label, component }: Label, given: string | string[] | undefined): object {
  const { type, custom_id } = component;
  if (component.type === 3) {
    const preset = component.options.filter((option) => option.default).map(({ value }) => value);
    return { type, custom_id, values: picked(component, [given ?? preset].flat()) };
  }
  const value = String(given ?? component.value ?? "");
  const { min_length, max_length, required } = component;
  if (value === "" ? required !== false : value.length < min_length || value.length > max_length) {
    throw new Error(`"${label}" takes ${Math.max(1, min_length)} to ${max_length} characters.`);
  }
  return { type, custom_id, value };
}
