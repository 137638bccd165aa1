import { type Logger, pino } from "pino";
import { type Secrets, secretValues } from "../config/secrets.ts";
import type { Settings } from "../config/settings.ts";

/** JSON lines on stdout. Secrets are masked in the finished line, so no field or error's cause can carry one out. */
export function createLog(settings: Settings, secrets: Secrets): Logger {
  const hidden = secretValues(secrets)
    .flatMap(forms)
    .map((secret) => JSON.stringify(secret).slice(1, -1))
    .sort((a, b) => b.length - a.length);
  const mask = (line: string): string => hidden.reduce((text, secret) => text.replaceAll(secret, "[secret]"), line);
  return pino(
    {
      level: settings.logLevel,
      base: null,
      timestamp: pino.stdTimeFunctions.isoTime,
      formatters: { level: (level: string): object => ({ level }) },
      serializers: { err: describe, error: describe },
      hooks: { streamWrite: mask },
    },
    process.stdout,
  );
}

/** A secret, its password if it is a URL, and the form in which git sends a token. */
function forms(secret: string): string[] {
  const password = /^\w+:\/\/[^:/]*:([^/]{8,})@/.exec(secret)?.[1];
  return [secret, btoa(`x-access-token:${encodeURI(secret)}`), ...(password ? [password] : [])];
}

/** Clients hang whole requests on their errors, with short-lived tokens and players' text. Those stay out. */
function describe(error: unknown): unknown {
  if (!(error instanceof Error)) return error;
  // drizzle's message lists the failed statement's values. Its cause has the reason.
  if ("params" in error && error.cause) return describe(error.cause);
  const { type, message, stack, code, status } = pino.stdSerializers.err(error);
  return { type, message, code, status, stack };
}
