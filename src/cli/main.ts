#!/usr/bin/env node
import { readFileSync } from "node:fs";
import { type Command, program } from "commander";
import { packagePath } from "../platform/package-path.ts";
import { UserError } from "../platform/user-error.ts";
import { stayLean } from "../platform/v8.ts";

stayLean();

/** Each command's code loads only when it runs, so that `bugbot prove` does not pay for discord.js. */
function command(usage: string, about: string): Command {
  return program
    .command(usage)
    .description(about)
    .option("--config <file>", "the settings file (default: bugbot.yaml)")
    .action(async (...given: unknown[]): Promise<void> => {
      const self = given.at(-1) as Command;
      const module = await import(`./${self.name()}.js`);
      const options = { ...program.opts(), ...self.opts() };
      process.exitCode = (await module.default(options, ...self.processedArgs)) ?? 0;
    });
}

program
  .name("bugbot")
  .description("Turns a Discord community's bug reports into proven draft pull requests.")
  .version(JSON.parse(readFileSync(packagePath("package.json"), "utf8")).version)
  .option("--config <file>", "the settings file (default: bugbot.yaml)")
  // Exit code 1 is a verdict, such as a refused patch.
  .exitOverride(({ exitCode }) => process.exit(exitCode === 0 ? 0 : 2))
  .showHelpAfterError("Run `bugbot help` to see the commands.");

command("init", "set bugbot up, step by step; safe to run again")
  .option("--yes", "ask nothing: take flags, then suggestions; secrets come from the environment or .env")
  .option("--create", "create missing forums, tags, labels and the private channel")
  .option("--guild <id>", "the Discord server")
  .option("--bugs <forum>", "the bug forum's name or id, or none")
  .option("--features <forum>", "the feature forum's name or id, or none")
  .option("--questions <forum>", "the question forum's name or id, or none")
  .option("--bot-channel <channel>", "the private channel's name or id")
  .option("--team-channels <channels...>", "names or ids of the channels where the team talks")
  .option("--team <members...>", "the team's Discord usernames or ids")
  .option("--repo <repo>", "the GitHub repository, as owner/name or its URL")
  .option("--fork <repo>", "push to this fork")
  .option("--app-id <id>", "sign in as this GitHub App, with GITHUB_APP_KEY")
  .option("--setup <command>", "installs the project's dependencies")
  .option("--checks <commands...>", "run before the tests")
  .option("--test <command>", "runs the project's tests")
  .option("--discord-url <url>", "Discord's API")
  .option("--github-url <url>", "GitHub's API, such as https://HOST/api/v3")
  .option("--model-url <url>", "the model's API");
command("doctor", "check the set-up, and say how to mend what is wrong");
command("start", "run the bot");
command("demo", "run the whole bot on stand-ins for Discord, GitHub and the model")
  .option("--story <name>", "play one story: fix, design-call, questions, release or autopilot")
  .option("--live", "use the real model (needs ANTHROPIC_API_KEY)")
  .option("--repo <dir>", "with --live: work on a copy of this repository")
  .option("--port <number>", "the web page's port (default: any free one)")
  .option("--headless", "play the stories without the web page")
  .option("--json", "with --headless: print what the stand-ins saw");
command("fix <report>", "turn one report (text, a file, or - for standard input) into a proven patch")
  .requiredOption("--repo <dir>", "the git repository")
  .option("--out <dir>", "where to write the patch and its receipt")
  .option("--json", "print the result as JSON");
command("prove", "check that a patch's tests fail without its fix and pass with it")
  .requiredOption("--repo <dir>", "the git repository")
  .requiredOption("--patch <file>", "a patch against HEAD")
  .option("--feature", "use the feature size cap")
  .option("--json", "print the result as JSON");
command(
  "autopilot <duration>",
  "explore the staging site, file what is broken and fix the small things, such as for 2h",
);
command("worker", "carry out the bot's jobs on this machine, from a shared PostgreSQL server").option(
  "--workers <number>",
  "how many at once (default: the workers setting)",
);
command("rehearse", "report what the bot would have done with recent threads; posts nothing")
  .option("--threads <number>", "how many of the newest threads", "25")
  .option("--budget <dollars>", "the most to spend", "5")
  .option("--out <file>", "a new Markdown file (default: rehearsal-TIME.md)");
command("backup <file>", "write the whole database to a new gzipped file");
command("restore <file>", "fill an empty database from a backup");
command("eval", "run the guard and the critic over labelled cases (needs ANTHROPIC_API_KEY)")
  .option("--parallel <number>", "model calls at a time", "4")
  .option("--budget <dollars>", "the most to spend", "5")
  .option("--json", "print the result as JSON");
command("config", "print the resolved settings as JSON, secrets masked");

try {
  await program.parseAsync();
} catch (error) {
  if (!(error instanceof UserError)) throw error;
  console.error(`bugbot: ${error.message}`);
  process.exit(2);
}
