import { type Option, OptionType } from "../stand-ins/discord/schemas/command.ts";
import type { Label, Modal } from "../stand-ins/discord/schemas/message.ts";
import { type Action, does } from "./action.ts";
import { discordMarkdown } from "./discord-markdown.ts";
import { type Html, html } from "./html.ts";
import { selectView } from "./message-view.ts";
import type { Scene } from "./scene.ts";
import type { Slash } from "./slash.ts";

function dialog(title: string, action: Action, fields: Html[]): Html {
  return html`<form ${does(action)}>
    <h2 id="dialog-title">${title}</h2>
    ${fields}
    <p class="problem" role="alert"></p>
    <div class="row"><button type="button" data-close>Cancel</button><button class="style1">Submit</button></div>
  </form>`;
}

export function modalDialog(scene: Scene, modal: Modal, token: string): Html {
  const fields = modal.components.map((one) => (one.type === 18 ? field(one) : discordMarkdown(scene, one.content)));
  return dialog(modal.title, { do: "submit", token }, fields);
}

function field({ label, description, component }: Label): Html {
  const { custom_id: name } = component;
  const input =
    component.type === 3
      ? selectView(component, name, label)
      : html`<textarea name="${name}" aria-label="${label}" rows="${component.style === 1 ? 1 : 4}"
          maxlength="${component.max_length}" placeholder="${component.placeholder}"
          ${component.required !== false && html`required`}>${component.value}</textarea>`;
  return html`<label><b>${label}</b><small>${description}</small>${input}</label>`;
}

export function commandDialog({ name, options }: Slash, user: string, channel: string): Html {
  return dialog(`/${name}`, { do: "command", user, channel, name }, options.map(optionField));
}

function optionField({ type, name, description, required, autocomplete, choices }: Option): Html {
  const common = html`name="${name}" aria-label="${name}" ${required && html`required`}`;
  const fixed = type === OptionType.boolean ? ["true", "false"].map((value) => ({ name: value, value })) : choices;
  const input = fixed?.length
    ? html`<select ${common}><option></option>${fixed.map((one) => html`<option value="${one.value}">${one.name}</option>`)}</select>`
    : html`<input ${common} autocomplete="off" ${autocomplete && html`list="suggested"`}>`;
  return html`<label><b>${name}</b><small>${description}</small>${input}</label>`;
}
