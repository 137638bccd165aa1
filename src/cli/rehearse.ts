import { open, rm } from "node:fs/promises";
import { resolve } from "node:path";
import { loadConfig } from "../config/load.ts";
import { needSecret } from "../config/secrets.ts";
import { amount, whole } from "../config/values.ts";
import { interruption } from "../platform/interruption.ts";
import { count, dollars } from "../platform/text.ts";
import { messageOf, UserError } from "../platform/user-error.ts";
import { rehearse } from "../rehearsal/rehearse.ts";

const mostThreads = 500;

export default async function rehearseCommand(options: {
  config?: string;
  threads: string;
  budget: string;
  out?: string;
}): Promise<number> {
  const threads = whole.safeParse(options.threads).data;
  if (!threads || threads > mostThreads)
    throw new UserError(`--threads takes a whole number from 1 to ${mostThreads}.`);
  const budget = amount.safeParse(options.budget).data;
  if (!budget) throw new UserError("--budget takes an amount in dollars, such as 5.");
  const config = loadConfig(options.config, ["discord", "team", "github", "project"]);
  needSecret(config.secrets, "ANTHROPIC_API_KEY");

  // Opened before anything is paid for. It will hold players' words, so only its owner can read it.
  const path = resolve(options.out ?? `rehearsal-${new Date().toISOString().slice(0, 19).replaceAll(":", "-")}.md`);
  const file = await open(path, "wx", 0o600).catch((error: unknown) => {
    throw new UserError(`Cannot write the report: ${messageOf(error)}. Give --out a new file in a folder that exists.`);
  });
  const signal = interruption();
  try {
    console.error(`Reading the last ${count(threads, "thread")}, for at most ${dollars(budget)}. Nothing is posted.`);
    const report = await rehearse(config, { threads, budget, signal, progress: console.error });
    await file.writeFile(report.markdown);
    console.log(`${report.summary}\nThe report is in ${path}`);
    return report.complete ? 0 : 1;
  } catch (error) {
    await rm(path);
    throw error;
  } finally {
    await file.close();
  }
}
