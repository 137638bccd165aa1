import { folderOf } from "../autopilot/folder.ts";
import { lengthOf, readyToExplore } from "../autopilot/readiness.ts";
import { autopilotScript } from "../autopilot/script.ts";
import { teamReader, terminal } from "../autopilot/terminal.ts";
import { milliseconds } from "../config/duration.ts";
import { loadConfig } from "../config/load.ts";
import { needSecret } from "../config/secrets.ts";
import { interruption } from "../platform/interruption.ts";
import { createLog } from "../platform/log.ts";
import { UserError } from "../platform/user-error.ts";
import { Runs, unfinishedRun } from "../runs/runs.ts";
import { openStore, type Store } from "../store/store.ts";
import { openStudio } from "../studio/open.ts";
import { bySpendLimit, pausedBy, setPaused } from "../studio/pause.ts";

export default async function autopilot(options: { config?: string }, duration: string): Promise<never> {
  const ms = lengthOf(duration);
  const config = loadConfig(options.config, ["github", "project", "autopilot"]);
  const { settings, secrets } = config;
  needSecret(secrets, "ANTHROPIC_API_KEY");
  readyToExplore(settings);
  // A person reads this output, so the log keeps to what went wrong.
  const log = createLog(settings.logLevel === "info" ? { ...settings, logLevel: "warn" } : settings, secrets);
  const store = await openStore(settings, secrets);
  await takeOver(store);
  const readTeam = await teamReader(config);
  const community = terminal(() => readTeam(studio));
  const opened = await openStudio(config, store, log, community);
  const { studio, workbench } = opened;
  const close = (): Promise<void> => workbench.close().then(() => store.close());

  // A terminal has no `/bugbot resume`, so there the spend limit ends the run, and starting again lifts its pause.
  if (pausedBy(studio) === bySpendLimit) await setPaused(studio, undefined);
  if (pausedBy(studio)) {
    await close();
    throw new UserError(`The bot was paused by ${pausedBy(studio)}. Start it and use \`/bugbot resume\` first.`);
  }
  const runs = new Runs(studio, { autopilot: autopilotScript(opened) });
  const { run, joined } = await runs.start("autopilot", "the terminal", ms);
  studio.changes.on("state", () => {
    if (pausedBy(studio))
      void run.end("halted", "The model account is at its spend limit. Raise it, then start again.");
  });
  interruption().addEventListener("abort", () => void run.end("stopped", "It was stopped from the terminal."));
  setInterval(() => studio.changes.emit("tick"), milliseconds(settings.housekeeping));
  const news = joined ? "Resuming the run that was cut short, with its own deadline" : "Autopilot is running";
  console.log(`${news}. Ctrl-C wraps up.\nRun folder: ${folderOf(settings, run.id)}\n`);

  await runs.finished();
  await close();
  // Requests in flight would keep the process alive, and all of them are safe to cut short.
  process.exit(run.row.ending?.reason === "halted" ? 1 : 0);
}

/** Only one process may lead a store, and only the bot can finish an ordinary run. */
async function takeOver(store: Store): Promise<void> {
  await new Promise<void>((resolve, reject) => {
    const onWaiting = (): void =>
      reject(new UserError("A bot is running on this database. Use `/bugbot autopilot` in Discord, or stop it first."));
    const onLost = (): void => {
      console.error("bugbot: A bot may have taken over this database, so autopilot stopped. That bot carries on.");
      process.exit(2);
    };
    store.lead({ onWaiting, onLost }).then(resolve, reject);
  });
  if ((await unfinishedRun(store.db))?.kind === "run") {
    throw new UserError("A `/bugbot run` was cut short. Run `bugbot start` to let it finish, then try again.");
  }
}
