import { existsSync, writeFileSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { type Document, isMap, parseDocument, Scalar, YAMLMap } from "yaml";
import { parseSettings } from "../config/load.ts";
import type { Section, Settings } from "../config/settings.ts";
import { readOwnersFile } from "../config/text-file.ts";
import { UserError } from "../platform/user-error.ts";

const sections: Section[] = ["discord", "team", "github", "project"];

const header = ` bugbot's settings. \`bugbot doctor\` checks them, and \`bugbot config\` prints every default.
 Secrets are in .env, beside this file.`;

const footer = ` More that you may want. docs/settings.md has the rest.

 limits: { ticketDollars: 5, runDollars: 25, dayDollars: 50 }
 spoilers: { terms: [a name that players must not learn] }
 houseRules: [Players use a gamepad; there is no keyboard.]
 schedule: 2h                          # runs start by themselves; off unless set
 sandbox: { read: [/opt/toolchain] }   # tools that live outside the system's folders`;

/** Written above a key when it is first added. */
const notes: Record<string, string> = {
  "discord.forums": "Where players post.",
  "discord.botChannel": "The dashboard and all internal output go here. @everyone must not see it.",
  "discord.teamChannels": "Where the team talks. The bot reads these before it acts, and never posts there.",
  "team.members": "Only these people steer the bot. A decision takes two of them, or one in a team of one.",
  "github.repo": "Draft pull requests are opened here.",
  "github.fork": "Branches are pushed here, away from the repository's secrets.",
  "project.setup": "Runs once for each commit, in the sandbox, and may reach the package registries.",
  "project.checks": "These must pass before the tests run.",
  "project.test": "Runs without a network. A fix counts only if its tests fail before it and pass after it.",
};

/** bugbot.yaml as its owner wrote it, comments and all. Paths are dotted, such as "discord.guild". */
export class SettingsFile {
  readonly path: string;
  readonly #document: Document;
  readonly #lineEnd: string;
  #changed = false;

  constructor(path: string) {
    const source = existsSync(path) ? readOwnersFile(path) : "";
    this.path = path;
    this.#lineEnd = source.includes("\r\n") ? "\r\n" : "\n";
    this.#document = parseDocument(source.replaceAll("\r\n", "\n"), { intAsBigInt: true, merge: true });
    const { errors, contents } = this.#document;
    // The loader says what is wrong, and on which line.
    if (errors.length > 0 || (contents && !isMap(contents))) parseSettings(source, path);
    if (!source) Object.assign(this.#document, { commentBefore: header, comment: footer });
  }

  /** The value or values there, as text. Empty if there are none. */
  all(path: string): string[] {
    const found = path.split(".").reduce((value, key) => value?.[key], this.#document.toJS());
    return [found ?? []].flat().map(String);
  }

  get(path: string): string | undefined {
    return this.all(path)[0];
  }

  /** No value leaves the key as it is. `remarks` go beside the values that they are keyed by. */
  set(path: string, value: string | string[] | undefined, remarks: Record<string, string> = {}): void {
    if (!value?.length || isDeepStrictEqual(this.all(path), [value].flat())) return;
    const scalar = (text: string): Scalar => {
      const node = new Scalar(/^[1-9]\d*$/.test(text) ? BigInt(text) : text);
      return Object.assign(node, { comment: remarks[text] && ` ${remarks[text].replace(/\s+/g, " ")}` });
    };
    const keys = path.split(".");
    const node = Array.isArray(value) ? this.#document.createNode(value.map(scalar)) : scalar(value);
    const old = this.#document.getIn(keys, true) as Partial<Scalar> | undefined;
    node.comment = old?.comment ?? node.comment;
    this.#put(keys, node);
    this.#changed = true;
  }

  remove(path: string): void {
    if (this.get(path) !== undefined && this.#document.deleteIn(path.split("."))) this.#changed = true;
  }

  /** The settings so far, without the sections that may still be unfinished. */
  resolve(finished: Section[]): Settings {
    const partial = this.#document.clone();
    for (const name of sections) if (!finished.includes(name) && partial.has(name)) partial.delete(name);
    try {
      return parseSettings(partial.contents ? partial.toString() : "", this.path);
    } catch (error) {
      // The line numbers would not be the file's.
      throw error instanceof UserError ? new UserError(error.message.replace(/:\d+: /g, ": ")) : error;
    }
  }

  /** False if there was nothing to change, and the file was left alone. */
  save(): boolean {
    this.resolve(sections);
    if (this.#changed)
      writeFileSync(this.path, this.#document.toString({ lineWidth: 0 }).replaceAll("\n", this.#lineEnd));
    return this.#changed;
  }

  #put(keys: string[], value: unknown): void {
    const parent = this.#mapAt(keys.slice(0, -1));
    const name = keys.at(-1);
    const note = notes[keys.join(".")];
    const looks = { commentBefore: note && ` ${note}`, spaceBefore: keys.length === 1 && parent.items.length > 0 };
    parent.set(parent.has(name) ? name : Object.assign(new Scalar(name), looks), value);
  }

  #mapAt(keys: string[]): YAMLMap {
    const found = this.#document.getIn(keys, true);
    if (isMap(found)) return found;
    const map = new YAMLMap();
    if (keys.length > 0) this.#put(keys, map);
    else this.#document.contents = map;
    return map;
  }
}
