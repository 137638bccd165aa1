import { type APIGatewayBotInfo, type APIGatewaySessionStartLimit, type REST, Routes } from "discord.js";
import { messageOf, UserError } from "../platform/user-error.ts";

/** Discord resets the token of a bot that uses up its logins for the day. This share of them is never spent. */
const reserve = 0.05;

/**
 * How long to wait before a login. The first half of the day's quota is free, and the rest is spread over the time
 * that is left. Discord keeps the count, so this holds however the last process ended, and across machines.
 */
export function loginWaitMs({ total, remaining, reset_after }: APIGatewaySessionStartLimit): number {
  return remaining > total / 2 ? 0 : Math.ceil(reset_after / Math.max(1, remaining - total * reserve));
}

export async function loginQuota(rest: REST): Promise<APIGatewaySessionStartLimit> {
  const answer = await rest.get(Routes.gatewayBot()).catch((error: unknown): never => {
    throw new UserError(`Discord did not say how many logins are left (${messageOf(error)}). Try again later.`);
  });
  return (answer as APIGatewayBotInfo).session_start_limit;
}

export async function stopIfLoginsRunOut(rest: REST, fail: (error: Error) => void): Promise<void> {
  const { total, remaining } = await loginQuota(rest);
  if (remaining > total * reserve) return;
  fail(new UserError(`Only ${remaining} Discord logins are left today. Start the bot again; it will wait for more.`));
}
