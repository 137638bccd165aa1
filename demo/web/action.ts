import { z } from "zod";
import { type Html, html } from "./html.ts";

const place = { user: z.string(), channel: z.string() };

export const actionSchema = z.discriminatedUnion("do", [
  z.object({ do: z.literal("post"), channel: z.string(), title: z.string().optional(), body: z.string().optional() }),
  z.object({ do: z.literal("say"), ...place, text: z.string().optional() }),
  z.object({ do: z.literal(["command", "suggest"]), ...place, name: z.string() }),
  z.object({ do: z.literal(["click", "select", "menu"]), ...place, message: z.string(), name: z.string() }),
  z.object({ do: z.literal("submit"), token: z.string() }),
  z.object({ do: z.literal("merge"), number: z.int() }),
  z.object({ do: z.literal("release") }),
]);
export type Action = z.output<typeof actionSchema>;

/** The attribute that makes a button or form send this action. A form sends its fields along. */
export function does(action: Action): Html {
  return html`data-action="${JSON.stringify(action)}"`;
}
