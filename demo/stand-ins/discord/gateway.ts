import { randomUUID } from "node:crypto";
import type { Server } from "node:http";
import { type WebSocket, WebSocketServer } from "ws";
import { z } from "zod";
import type { GatewayEvent, Guild } from "./guild.ts";
import { sees } from "./permissions.ts";
import { activeThreads } from "./threads.ts";
import { wireApplication, wireChannel, wireGuild, wireMember, wireUser } from "./wire.ts";

const Intent = { guilds: 1, members: 1 << 1, presences: 1 << 8, messages: 1 << 9, content: 1 << 15 };
const knownIntents = 0b11_0011_0001_1111_1111_1111_1111;
const resumeWindowMs = 180_000;

const frame = z.discriminatedUnion("op", [
  z.object({ op: z.literal([1, 3, 4, 8]) }),
  z.object({ op: z.literal(2), d: z.object({ token: z.string(), intents: z.int() }) }),
  z.object({ op: z.literal(6), d: z.object({ token: z.string(), session_id: z.string(), seq: z.int() }) }),
]);

interface Session {
  id: string;
  intents: number;
  socket: WebSocket | null;
  /** Every frame dispatched, for a resume. A frame's sequence number is its index plus one. */
  sent: string[];
}

interface Delivery {
  session: Session;
  name: string;
  data: object;
}

export interface HeldEvents {
  release(options?: { reversed?: boolean; twice?: boolean; discard?: boolean }): void;
}

export class Gateway {
  /** Fresh logins so far, refused ones included. Discord allows 1,000 a day. */
  identifies = 0;
  readonly #guild: Guild;
  readonly #sockets: WebSocketServer;
  readonly #sessions = new Map<string, Session>();
  #held: Delivery[] | null = null;

  constructor(guild: Guild, server: Server) {
    this.#guild = guild;
    guild.onEvent = (event) => this.#publish(event);
    this.#sockets = new WebSocketServer({ server }).on("connection", (socket, request) => {
      socket.on("error", () => socket.terminate());
      if (new URL(`${guild.url}${request.url}`).searchParams.get("v") !== "10") return socket.close(4012);
      socket.on("message", (bytes) => this.#receive(socket, String(bytes)));
      socket.on("close", (code) => this.#closed(socket, code));
      socket.send(JSON.stringify({ op: 10, d: { heartbeat_interval: 41_250 } }));
    });
  }

  get url(): string {
    return this.#guild.url.replace("http", "ws");
  }

  /** Events from now on are replayed on a resume, or lost for good if the session is not resumable. */
  dropSession({ resumable }: { resumable: boolean }): void {
    for (const session of this.#sessions.values()) {
      if (resumable) session.socket?.terminate();
      else session.socket?.send(JSON.stringify({ op: 9, d: false }));
      session.socket = null;
    }
    if (!resumable) this.#sessions.clear();
  }

  /** Keeps events back until released. Interactions still go through. */
  holdEvents(): HeldEvents {
    const held: Delivery[] = [];
    this.#held = held;
    return {
      release: ({ reversed, twice, discard } = {}) => {
        this.#held = null;
        if (discard) return;
        const ordered = reversed ? held.toReversed() : held;
        for (const delivery of twice ? [...ordered, ...ordered] : ordered) dispatch(delivery);
      },
    };
  }

  close(): void {
    for (const socket of this.#sockets.clients) socket.terminate();
    this.#sockets.close();
  }

  #publish({ name, channel, data }: GatewayEvent): void {
    const guild = this.#guild;
    if (this.#sessions.size === 0 || !guild.portal.invited || (channel && !sees(guild, guild.bot, channel))) return;
    const interaction = name === "INTERACTION_CREATE";
    const intent = name.startsWith("MESSAGE_") ? Intent.messages : Intent.guilds;
    for (const session of this.#sessions.values()) {
      if (!interaction && !(session.intents & intent)) continue;
      const delivery = {
        session,
        name,
        data: { guild_id: guild.id, ...data(Boolean(session.intents & Intent.content)) },
      };
      if (this.#held && !interaction) this.#held.push(delivery);
      else dispatch(delivery);
    }
  }

  #receive(socket: WebSocket, text: string): void {
    let received: z.output<typeof frame>;
    try {
      received = frame.parse(JSON.parse(text));
    } catch {
      socket.close(4002);
      return;
    }
    if (received.op === 1) socket.send(JSON.stringify({ op: 11 }));
    if (received.op === 2) this.identifies++;
    if (!("d" in received)) return;
    if (received.d.token.replace(/^Bot /, "") !== this.#guild.token) socket.close(4004, "Authentication failed.");
    else if (received.op === 2) this.#identify(socket, received.d.intents);
    else this.#resume(socket, received.d.session_id, received.d.seq);
    this.#guild.changed();
  }

  #identify(socket: WebSocket, intents: number): void {
    const guild = this.#guild;
    const forbidden = Intent.members | Intent.presences | (guild.portal.messageContent ? 0 : Intent.content);
    if (intents & (~knownIntents | forbidden)) {
      socket.close(intents & ~knownIntents ? 4013 : 4014);
      return;
    }
    const session: Session = { id: randomUUID(), intents, socket, sent: [] };
    this.#sessions.set(session.id, session);
    const ready = {
      v: 10,
      user: wireUser(guild.bot),
      application: wireApplication(guild),
      session_id: session.id,
      resume_gateway_url: this.url,
      guilds: guild.portal.invited ? [{ id: guild.id, unavailable: true }] : [],
    };
    dispatch({ session, name: "READY", data: ready });
    if (!guild.portal.invited || !(intents & Intent.guilds)) return;
    const data = {
      ...wireGuild(guild),
      unavailable: false,
      member_count: guild.users.size,
      members: [wireMember(guild.bot)],
      channels: guild.topChannels().map((channel) => wireChannel(guild, channel)),
      threads: activeThreads(guild).map((thread) => wireChannel(guild, thread)),
    };
    dispatch({ session, name: "GUILD_CREATE", data });
  }

  #resume(socket: WebSocket, id: string, seq: number): void {
    const session = this.#sessions.get(id);
    if (!session) socket.send(JSON.stringify({ op: 9, d: false }));
    else if (seq > session.sent.length) socket.close(4007);
    else {
      session.socket = socket;
      for (const missed of session.sent.slice(seq)) socket.send(missed);
      dispatch({ session, name: "RESUMED", data: {} });
    }
  }

  #closed(socket: WebSocket, code: number): void {
    const session = [...this.#sessions.values()].find((one) => one.socket === socket);
    if (!session) return;
    session.socket = null;
    if (code === 1000 || code === 1001) this.#sessions.delete(session.id);
    setTimeout(() => session.socket ?? this.#sessions.delete(session.id), resumeWindowMs).unref();
    this.#guild.changed();
  }
}

function dispatch({ session, name, data }: Delivery): void {
  const text = JSON.stringify({ op: 0, t: name, s: session.sent.length + 1, d: data });
  session.sent.push(text);
  session.socket?.send(text);
}
