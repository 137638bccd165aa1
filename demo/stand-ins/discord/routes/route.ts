import type { Gateway } from "../gateway.ts";
import type { Guild } from "../guild.ts";
import type { Upload } from "../types.ts";

export interface ApiRequest {
  guild: Guild;
  gateway: Gateway;
  query: Record<string, string>;
  body: unknown;
  files: Upload[];
}

/** Gets the path's `:parameters` in order. Returns the JSON to send, or nothing for a 204. */
// biome-ignore lint/suspicious/noConfusingVoidType: a handler with no answer has no return statement
export type Handler = (request: ApiRequest, ...parameters: string[]) => object | void;

/** Keyed by method and path, such as "GET /channels/:channel". The first match wins. */
export type Routes = Record<string, Handler>;
