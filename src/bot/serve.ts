import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { REST } from "@discordjs/rest";
import type { Logger } from "pino";
import { loadConfig } from "../config/load.ts";
import { needSecret } from "../config/secrets.ts";
import { checkDiscord } from "../doctor/discord.ts";
import type { Finding } from "../doctor/finding.ts";
import { checkGitHub } from "../doctor/github.ts";
import { checkModels } from "../doctor/models.ts";
import { checkSandbox } from "../doctor/sandbox.ts";
import { Health } from "../health/health.ts";
import { unlessAborted } from "../platform/abort.ts";
import { createLog } from "../platform/log.ts";
import { UserError } from "../platform/user-error.ts";
import { openStore, type Store } from "../store/store.ts";
import type { BotConfig } from "./assemble.ts";
import { backOffMs } from "./back-off.ts";
import { loginQuota, loginWaitMs } from "./login-quota.ts";
import { type Running, startBot } from "./start.ts";

/** Runs the bot until it fails or `stopped` aborts, and gives the exit code. */
export async function serve(file: string | undefined, stopped: AbortSignal): Promise<number> {
  const config = loadConfig(file, ["discord", "team", "github", "project"]);
  const log = createLog(config.settings, config.secrets);
  try {
    await live(config, log, stopped);
    return 0;
  } catch (error) {
    // Ctrl-C also reaches child processes, so it can show as any error.
    if (stopped.aborted) return 0;
    if (error instanceof UserError) console.error(`bugbot: ${error.message}`);
    else log.error({ err: error }, "bugbot broke");
    const waitMs = await backOffMs(config.settings.dataDir);
    if (waitMs > 0) {
      log.warn({ seconds: waitMs / 1000 }, "the bot keeps failing, so it waits before it exits; Ctrl-C ends the wait");
      await sleep(waitMs, undefined, { signal: stopped }).catch(() => {});
    }
    return error instanceof UserError ? 2 : 1;
  }
}

async function live(config: BotConfig, log: Logger, stopped: AbortSignal): Promise<void> {
  const { settings, secrets } = config;
  needSecret(secrets, "ANTHROPIC_API_KEY");
  const failure = new AbortController();
  const fail = (error: Error): void => failure.abort(error);
  const signal = AbortSignal.any([stopped, failure.signal]);
  const health = new Health(settings.health, log);
  let store: Store | undefined;
  let running: Running | undefined;
  try {
    await unlessAborted(refuseIfUnsafe(config, log), signal);
    store = await openStore(settings, secrets);
    const leading = store.lead({
      onWaiting: (): void => {
        health.phase = { name: "standby" };
        log.info("another bot leads this database; waiting as its standby");
      },
      onLost: (): void =>
        fail(new UserError("Another bot may have taken over this database, so this one stopped. Start it again.")),
    });
    await unlessAborted(leading, signal);
    if (health.phase.name === "standby") {
      health.phase = { name: "starting" };
      log.info("taking over");
      // The first look may be weeks old.
      await unlessAborted(refuseIfUnsafe(config, log), signal);
    }
    await unlessAborted(waitForLogin(config, log), signal);

    running = await startBot(config, store, log, fail, signal);
    const { bot } = running;
    health.phase = { name: "running", bot };
    log.info("bugbot is running");
    // The bot waits out a GitHub or a model that does not answer, so these only inform.
    void checkGitHub(() => bot.studio.github, settings.github).then((findings) => report(findings, log));
    void checkModels(settings, secrets).then((finding) => report([finding], log));
    if (!signal.aborted) await once(signal, "abort");
    failure.signal.throwIfAborted();
  } finally {
    if (running || signal.aborted) log.info("shutting down");
    health.close();
    await running?.stop();
    await store?.close();
  }
}

async function refuseIfUnsafe({ settings, secrets }: BotConfig, log: Logger): Promise<void> {
  const checks = [checkDiscord(settings, secrets), ...(settings.workers > 0 ? [checkSandbox(settings)] : [])];
  const findings = (await Promise.all(checks)).flat();
  const unsafe = findings.filter(({ level }) => level === "unsafe").map(({ name, text }) => `  ${name}: ${text}`);
  if (unsafe.length > 0) throw new UserError(["The bot cannot start safely.", ...unsafe].join("\n"));
  report(findings, log);
}

function report(findings: Finding[], log: Logger): void {
  for (const { name, level, text } of findings) {
    if (level !== "ok") log[level === "warn" ? "warn" : "error"]({ check: name }, text);
  }
}

async function waitForLogin({ settings, secrets }: BotConfig, log: Logger): Promise<void> {
  const rest = new REST({ api: settings.discord.apiUrl }).setToken(needSecret(secrets, "DISCORD_TOKEN"));
  const quota = await loginQuota(rest);
  const waitMs = loginWaitMs(quota);
  if (waitMs === 0) return;
  log.warn({ left: quota.remaining, seconds: Math.ceil(waitMs / 1000) }, "few Discord logins are left today; waiting");
  await sleep(waitMs);
}
