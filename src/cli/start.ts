/** systemd and Compose, as deploy/ sets them up, wait 30 seconds before they kill. */
const shutdownMs = 25_000;

export default async function start(options: { config?: string }): Promise<never> {
  const stop = new AbortController();
  const onSignal = (): void => {
    stop.abort();
    setTimeout(() => {
      console.error("bugbot: The shutdown took too long, so it was cut short. The next start finishes its work.");
      process.exit(1);
    }, shutdownMs);
  };
  // Not `once`: under npm a Ctrl-C arrives twice, and the second would kill the process.
  for (const signal of ["SIGINT", "SIGTERM"]) process.on(signal, onSignal);
  // Loaded only now, since that takes long enough for a signal to arrive.
  const { serve } = await import("../setup/serve.ts");
  // Requests in flight would keep the process alive, and all of them are safe to cut short.
  process.exit(await serve(options.config, stop.signal));
}
