import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { pathToFileURL } from "node:url";
import { packagePath } from "../src/platform/package-path.ts";
import { elapsedMs, type Figures, median, repeat } from "./figures.ts";

const main: string = packagePath("dist/src/cli/main.js");

/** For each command that `bugbot help` lists: a new process loads its module, reads its arguments and ends. */
export async function cli(): Promise<Figures> {
  const listing = node(main, "help").split("Commands:")[1] ?? "";
  const names: string[] = listing.match(/(?<=^ {2})(?!help)[a-z]+/gm) ?? [];
  assert.ok(names.includes("start"), "`bugbot help` lists no commands.");
  const figures: Figures = {
    cliBareNodeMs: await startUpMs(["--print", "'ready'"], "ready"),
    cliHelpMs: await startUpMs([main, "help"], "Usage: bugbot"),
  };
  for (const name of names) {
    // `start` loads the bot only once it can hear a signal.
    const code = pathToFileURL(packagePath(`dist/src/${name === "start" ? "bot/serve" : `cli/${name}`}.js`)).href;
    const key = `cli${name.charAt(0).toUpperCase()}${name.slice(1)}Ms`;
    figures[key] = await startUpMs(["--import", code, main, name, "--help"], `Usage: bugbot ${name}`);
  }
  return figures;
}

async function startUpMs(args: string[], opening: string): Promise<number> {
  const start = (): void => assert.ok(node(...args).startsWith(opening), `It did not print "${opening}".`);
  return median(await repeat(3, () => elapsedMs(start)));
}

function node(...args: string[]): string {
  return execFileSync(process.execPath, args, { env: {}, encoding: "utf8" });
}
