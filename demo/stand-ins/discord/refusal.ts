import type { z } from "zod";

const reasons = {
  unauthorized: [401, 0, "401: Unauthorized"],
  noRoute: [404, 0, "404: Not Found"],
  unknownChannel: [404, 10003, "Unknown Channel"],
  unknownGuild: [404, 10004, "Unknown Guild"],
  unknownMember: [404, 10007, "Unknown Member"],
  unknownMessage: [404, 10008, "Unknown Message"],
  unknownUser: [404, 10013, "Unknown User"],
  unknownWebhook: [404, 10015, "Unknown Webhook"],
  unknownInteraction: [404, 10062, "Unknown interaction"],
  tooManyTags: [400, 30048, "Maximum number of tags in a forum has been reached"],
  tooLarge: [413, 40005, "Request entity too large"],
  noStarterYet: [403, 40058, "Cannot message this thread until after the post author has sent an initial message."],
  answeredTwice: [400, 40060, "Interaction has already been acknowledged."],
  repeatedTag: [400, 40061, "Tag names must be unique"],
  tagRequired: [400, 40067, "A tag is required to create a forum post in this channel"],
  noAccess: [403, 50001, "Missing Access"],
  notAuthor: [403, 50005, "Cannot edit a message authored by another user"],
  emptyMessage: [400, 50006, "Cannot send an empty message"],
  notText: [400, 50008, "Cannot send messages in a non-text channel"],
  noPermission: [403, 50013, "Missing Permissions"],
  systemMessage: [403, 50021, "Cannot execute action on a system message"],
  wrongChannelType: [400, 50024, "Cannot execute action on this channel type"],
  expiredToken: [401, 50027, "Invalid Webhook Token"],
  invalid: [400, 50035, "Invalid Form Body"],
  archived: [400, 50083, "Thread is archived"],
  badJson: [400, 50109, "The request body contains invalid JSON."],
  replyWithoutHistory: [400, 160002, "Cannot reply without permission to read message history"],
  threadExists: [400, 160004, "A thread has already been created for this message"],
  locked: [403, 160005, "Thread is locked"],
  tooManyThreads: [400, 160006, "Maximum number of active threads reached"],
} as const;

type Reason = keyof typeof reasons;
interface Problem {
  path: PropertyKey[];
  message: string;
}

/** No state of the guild could make these requests right, so they are faults of the caller. */
const malformed: Reason[] = ["noRoute", "tooLarge", "answeredTwice", "emptyMessage", "notText", "invalid", "badJson"];

/** An error as Discord words it. */
export class Refusal extends Error {
  readonly status: number;
  readonly body: object;
  readonly malformed: boolean;

  constructor(reason: Reason, problems: Problem[] = []) {
    const [status, code, message] = reasons[reason];
    super([message, ...problems.map((problem) => `${problem.path.join(".")}: ${problem.message}`)].join("; "));
    this.status = status;
    this.body = { code, message, errors: problems.length > 0 ? nested(problems) : undefined };
    this.malformed = malformed.includes(reason);
  }
}

export class RateLimited extends Error {
  readonly seconds: number;

  constructor(seconds: number) {
    super("You are being rate limited.");
    this.seconds = seconds;
  }
}

export function invalid(field: string, message: string): Refusal {
  return new Refusal("invalid", [{ path: [field], message }]);
}

export function parse<T>(schema: z.ZodType<T>, input: unknown): T {
  const result = schema.safeParse(input);
  if (!result.success) throw new Refusal("invalid", result.error.issues);
  return result.data;
}

function nested(problems: Problem[]): object {
  const root: Record<PropertyKey, unknown> = {};
  for (const { path, message } of problems) {
    let node = root;
    for (const key of path) {
      node[key] ??= {};
      node = node[key] as typeof root;
    }
    node._errors = [{ code: "BASE_TYPE_INVALID", message }];
  }
  return root;
}
