import { DrizzleQueryError } from "drizzle-orm";

/** What went wrong, without the statement and values that drizzle puts in its message. */
export function causeOf(error: unknown): string {
  const { message, code } = (error instanceof DrizzleQueryError ? error.cause : error) as NodeJS.ErrnoException;
  // A refused connection to a name with several addresses has a code but no message.
  return message || String(code);
}
