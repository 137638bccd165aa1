import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { BotProcess } from "../../demo/bot-process.ts";
import { scratchDir } from "../support/stores.ts";

type Env = Record<string, string | undefined>;

/** A `bugbot` command that is killed, if it still runs, when the test ends. */
export function begin(args: string[], dir: string, env: Env = {}, cli?: string) {
  const child = new BotProcess(args, dir, env, cli);
  onTestFinished(() => child.stop("SIGKILL"));
  return child;
}

export async function run(args: string[], dir: string, env: Env = {}, cli?: string) {
  const child = begin(args, dir, env, cli);
  return { code: await child.exited, lines: child.lines, text: child.lines.join("\n") };
}

/** The lines of the doctor's report that carry this mark, by the name of their check. */
export function marked(lines: string[], mark: "ok" | "warn" | "FAIL") {
  const rows = lines.map((line) => line.split(/ {2,}/)).filter(([first]) => first === mark);
  return Object.fromEntries(rows.map(([, name, text]) => [name, text]));
}

/** A PATH whose bubblewrap fails as it does where user namespaces are forbidden. */
export async function brokenSandboxPath() {
  const bin = await scratchDir();
  await writeFile(join(bin, "bwrap"), "#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied'; exit 1", {
    mode: 0o755,
  });
  return `${bin}:${process.env.PATH}`;
}
