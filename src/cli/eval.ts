import { loadConfig } from "../config/load.ts";
import { needSecret } from "../config/secrets.ts";
import { amount, whole } from "../config/values.ts";
import { evaluate, type Score } from "../eval/evaluate.ts";
import { count, dollars } from "../platform/text.ts";
import { UserError } from "../platform/user-error.ts";

const titles: Record<Score["set"], string> = {
  messages: "Guard, shipped cases (model-labelled)",
  spoilers: "Critic, shipped cases (model-labelled)",
  local: "Guard, your own cases",
};

export default async function evalCommand(options: {
  config?: string;
  json?: boolean;
  parallel: string;
  budget: string;
}): Promise<number> {
  const parallel = whole.safeParse(options.parallel).data;
  if (!parallel) throw new UserError("--parallel takes a whole number above 0, such as 4.");
  const budget = amount.safeParse(options.budget.replace(/^\$/, "")).data;
  if (!budget) throw new UserError("--budget takes an amount in dollars, such as 5.");
  const { settings, secrets } = loadConfig(options.config);
  needSecret(secrets, "ANTHROPIC_API_KEY");

  console.error(`Running the cases, ${parallel} at a time, for at most ${dollars(budget)}.`);
  const result = await evaluate(settings, secrets, { parallel, budget });
  const ending = [...(result.stopped ? [`Stopped early. ${result.stopped}`] : []), `Cost: ${dollars(result.usd)}`];
  console.log(options.json ? JSON.stringify(result, null, 2) : [...result.sets.flatMap(lines), ...ending].join("\n"));
  return result.stopped || result.sets.some(({ misses, errors }) => misses.length + errors.length > 0) ? 1 : 0;
}

function lines({ set, shouldFlag, shouldPass, misses, falseAlarms, errors, notRun }: Score): string[] {
  const figures = [
    `${count(misses.length, "miss", "misses")} in ${shouldFlag}`,
    `${count(falseAlarms.length, "false alarm")} in ${shouldPass}`,
    count(errors.length, "error"),
    ...(notRun > 0 ? [`${notRun} not run`] : []),
  ];
  return [
    `${titles[set]}: ${figures.join(", ")}`,
    ...misses.map((id) => `  miss ${id}`),
    ...falseAlarms.map(({ id, reason }) => `  false alarm ${id}: ${reason}`),
    ...errors.map(({ id, reason }) => `  error ${id}: ${reason}`),
  ];
}
