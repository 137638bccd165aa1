import { recall, repliesContaining } from "../../src/outbox/recall.ts";
import { count } from "../../src/platform/text.ts";
import type { Answer, Component, Press } from "../command.ts";

export default {
  name: "recall",

  async run({ bot, by, args: [how, time] }: Press): Promise<Answer> {
    const { studio, server } = bot;
    const preview: { text?: string; asOf?: string } = JSON.parse(studio.marks.get(`recall:${by.id}`) ?? "{}");
    const asOf = new Date(Number(time));
    if (!preview.text || preview.asOf !== asOf.toISOString())
      return "That preview is out of date. Use `/bugbot recall` again.";
    const found = await repliesContaining(studio.db, preview.text, asOf);
    let failed = 0;
    for (const reply of found) {
      await recall(studio, server.rest, reply, how === "redact" ? preview.text : undefined).catch((error: unknown) => {
        studio.log.warn({ err: error, reply: reply.id }, "could not recall a reply");
        failed++;
      });
    }
    // The text may be a secret or a name, so it is not kept longer than it is needed.
    if (failed === 0) await studio.marks.set(`recall:${by.id}`, undefined);
    const done = `${how === "redact" ? "Redacted" : "Deleted"} ${count(found.length - failed, "reply", "replies")}.`;
    return failed > 0 ? `${done} Discord refused ${failed}. Check my permissions, then press again.` : done;
  },
} satisfies Component;
