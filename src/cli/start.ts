import { startBot } from "../bot/start.ts";
import { loadConfig } from "../config/load.ts";
import { needSecret } from "../config/secrets.ts";
import { createLog } from "../platform/log.ts";
import { UserError } from "../platform/user-error.ts";
import { openStore } from "../store/store.ts";

export default async function start(options: { config?: string }): Promise<never> {
  const config = loadConfig(options.config, ["discord", "team", "github", "project"]);
  const { settings, secrets } = config;
  needSecret(secrets, "DISCORD_TOKEN");
  needSecret(secrets, "ANTHROPIC_API_KEY");
  const log = createLog(settings, secrets);
  const store = await openStore(settings, secrets);

  let end: (failure?: Error) => void = () => undefined;
  const ended = new Promise<Error | undefined>((resolve) => {
    end = resolve;
  });
  await store.lead({
    onWaiting: () => log.info("another bot leads this database; waiting as its standby"),
    onLost: () =>
      end(new UserError("Another bot may have taken over this database, so this one stopped. Start it again.")),
  });
  const running = await startBot(config, store, log, end);
  for (const signal of ["SIGINT", "SIGTERM"]) process.once(signal, () => end());
  log.info("bugbot is running");

  const failure = await ended;
  log.info("shutting down");
  await running.stop();
  await store.close();
  if (failure) throw failure;
  // Requests in flight would keep the process alive, and all of them are safe to cut short.
  process.exit(0);
}
