import {
  applyControl,
  type Control,
  hold,
  liftCap,
  liftHold,
  retry,
  takeOver,
  unlink,
} from "../src/decisions/controls.ts";
import { type Answer, type Command, type Invocation, ticketNamed, ticketOption } from "./command.ts";

/** The controls that need nothing but a ticket. Each is a command, and a button on the ticket. */
export const controls: { name: string; description: string; control: Control }[] = [
  { name: "retry", description: "Have the next run try a ticket again", control: retry },
  { name: "hold", description: "Stop a ticket from being pushed", control: hold },
  { name: "lift-hold", description: "Lift your hold on a ticket", control: liftHold },
  { name: "take-over", description: "Take a ticket; the bot leaves it alone", control: takeOver },
  { name: "unlink", description: "Undo a duplicate link", control: unlink },
  { name: "lift-cap", description: "Open a vote on lifting the size cap for a ticket", control: liftCap },
];

export default controls.map(
  ({ name, description, control }): Command => ({
    name,
    description,
    options: [ticketOption()],
    run: async ({ bot, by, options }: Invocation): Promise<Answer> =>
      applyControl(bot.studio.ledger, ticketNamed(bot, options.getString("ticket")), by, control),
  }),
);
