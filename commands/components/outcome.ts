import { eq } from "drizzle-orm";
import { privately } from "../../src/outbox/player-words.ts";
import { replies } from "../../src/store/schema.ts";
import { statusOf } from "../../src/tickets/status.ts";
import type { Answer, Component, Press } from "../command.ts";

export default {
  name: "outcome",
  forPlayers: true,
  async run({ bot, by, args: [replyId, verdict] }: Press): Promise<Answer> {
    const { db, ledger } = bot.studio;
    const [reply] = await db
      .select()
      .from(replies)
      .where(eq(replies.id, Number(replyId)));
    const own = ledger.get(reply?.ticketId ?? 0);
    if (!own) return privately.outOfDate;
    const ticket = ledger.original(own);
    const reporters = [ticket, ...ledger.duplicatesOf(ticket)].map(({ reporterId }) => reporterId);
    if (!reporters.includes(by.id) && !bot.server.onTeam(by.id)) return privately.notYours;
    return ledger.amend(ticket, async (write) => {
      const status = statusOf(ticket);
      if (status.name !== "shipped" || status.shipped.id !== reply?.basis) return privately.outOfDate;
      const type = verdict === "works" ? "works" : "still-broken";
      await write(`${type}:${status.shipped.id}:${by.id}`, { type, playerId: by.id });
      return type === "works" ? privately.works : privately.stillBroken;
    });
  },
} satisfies Component;
