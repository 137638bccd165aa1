import { UserError } from "./user-error.ts";

/** Under npm, one Ctrl-C arrives twice within this time. */
const echoMs = 1000;

/** Aborts on Ctrl-C or SIGTERM, so that the command can wrap up. A later one ends the process at once. */
export function interruption(): AbortSignal {
  const controller = new AbortController();
  let first: number | undefined;
  const onSignal = (): void => {
    first ??= performance.now();
    if (performance.now() - first > echoMs) process.exit(130);
    controller.abort(new UserError("Interrupted."));
  };
  for (const name of ["SIGINT", "SIGTERM"]) process.on(name, onSignal);
  return controller.signal;
}
