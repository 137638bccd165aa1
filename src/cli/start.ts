import { interruption } from "../platform/interruption.ts";

/** systemd and Compose, as deploy/ sets them up, wait 30 seconds before they kill. */
const shutdownMs = 25_000;

export default async function start(options: { config?: string }): Promise<never> {
  const signal = interruption();
  signal.addEventListener("abort", () => {
    setTimeout(() => {
      console.error("bugbot: The shutdown took too long, so it was cut short. The next start finishes its work.");
      process.exit(1);
    }, shutdownMs);
  });
  // Loaded only now, since that takes long enough for a signal to arrive.
  const { serve } = await import("../bot/serve.ts");
  // Requests in flight would keep the process alive, and all of them are safe to cut short.
  process.exit(await serve(options.config, signal));
}
