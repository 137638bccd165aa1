import { DiscordAPIError, SnowflakeUtil } from "discord.js";
import type { Edge } from "./edge.ts";
import type { Referee } from "./referee.ts";
import type { Message, Report, Truth } from "./truth.ts";

export const ids = { guild: "101", bugs: "102", features: "103", botChannel: "104", self: "105" };

let lastId = 0n;
export function snowflake(): string {
  const now = (BigInt(Date.now()) - SnowflakeUtil.epoch) << 22n;
  lastId = now > lastId ? now : lastId + 1n;
  return String(lastId);
}

export const forumOf = ({ nature }: Report) => (nature === "feature" ? ids.features : ids.bugs);

/** Discord's REST API, as far as the bot uses it. It remembers no nonce, as after a long outage. */
export class FakeDiscord {
  readonly teamTalk: Message[] = [];
  readonly #truth: Truth;
  readonly #referee: Referee;

  constructor(truth: Truth, referee: Referee) {
    this.#truth = truth;
    this.#referee = referee;
  }

  client(edge: Edge) {
    const channel = (id: string) => {
      const report = this.#truth.reports.find((each) => each.id === id);
      return {
        flags: { bitfield: 0 },
        guild: { roles: {} },
        parentId: report && forumOf(report),
        availableTags: [],
        permissionsFor: (who: unknown) => ({ has: () => who === ids.self }),
        isThread: () => Boolean(report),
        isThreadOnly: () => id === ids.bugs || id === ids.features,
      };
    };
    return {
      user: { id: ids.self },
      guilds: { cache: { get: () => ({ channels: { cache: { get: channel } } }) } },
      rest: {
        get: (route: string) => edge.call("discord read", () => this.#get(route)),
        post: (route: string, { body }) => edge.call("reply", () => this.#post(route, body)),
      },
    };
  }

  /** The private channel. People vote on the buttons that it shows. */
  board(edge: Edge, reportOf: (ticketId: number) => Report) {
    const show = (_key: string, { content, components = [] }) =>
      edge.call("card", () => {
        if (content.includes("Three fixes in a row")) this.#truth.count("halts");
        const buttons = components.flatMap((row) => row.components).filter((b) => /^vote:.*:\d+$/.test(b.custom_id));
        if (buttons.length === 0) return;
        const address = buttons[0].custom_id.split(":").slice(1, 4);
        const { questions, name } = reportOf(Number(address[0]));
        if (questions.some((question) => question.address.join() === address.join())) return;
        const text = content.split("\n")[0].replaceAll("*", "");
        const options = buttons.map(({ label }) => label.slice(3));
        questions.push({ address, text, options, version: 0, shownAt: this.#truth.now(), votes: new Map() });
        this.#truth.steps.push(`    bot asks about ${name}: ${text}`);
      });
    return {
      show,
      showOnce: show,
      needPrivacy() {},
      async doubt() {},
      async showThread(_head: unknown, _name: string, inside: Parameters<typeof show>[]) {
        for (const card of inside) await show(...card);
      },
    };
  }

  #get(route: string) {
    const [, kind, id, part] = route.split("/");
    if (kind === "users") return { username: `user${id}` };
    if (part === "channels") return [{ id: ids.botChannel, ...listing(this.teamTalk) }];
    if (part === "threads") {
      return { threads: kind === "guilds" ? this.#truth.reports.filter((each) => !each.deleted).map(thread) : [] };
    }
    if (!part) return thread(this.#report(id));
    return (id === ids.botChannel ? this.teamTalk : this.#report(id).messages).toReversed().map((message) => ({
      id: message.id,
      channel_id: id,
      type: 0,
      content: message.text,
      edited_timestamp: message.editedAt,
      author: { id: message.author, username: `user${message.author}`, bot: message.author === ids.self },
    }));
  }

  #post(route: string, { content: text, nonce }) {
    const report = this.#report(route.split("/")[2]);
    this.#truth.steps.push(`    bot says in ${report.name}: ${text.slice(0, 90)}`);
    this.#referee.saying(report, text, nonce);
    report.heard.push({ text, nonce });
    report.messages.push({ id: snowflake(), author: ids.self, text });
    return report.messages.at(-1);
  }

  #report(id: string): Report {
    const report = this.#truth.reports.find((each) => each.id === id && !each.deleted);
    if (!report) throw new DiscordAPIError({ code: 10003, message: "Unknown Channel" }, 10003, 404, "GET", id, {});
    return report;
  }
}

const listing = (messages: Message[]) => ({ last_message_id: messages.at(-1)?.id, message_count: messages.length });

function thread(report: Report) {
  const { id, topic, owner, messages } = report;
  return { id, name: topic, parent_id: forumOf(report), owner_id: owner, ...listing(messages) };
}
