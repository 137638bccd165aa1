import { z } from "zod";
import type { Reply } from "../http.ts";
import { body, edit, inState, stateFilter, title } from "./issue-routes.ts";
import { type PullItem, Refusal, type Review } from "./records.ts";
import { pullJson, remarkJson } from "./render.ts";
import { type Asked, bodyOf, needPush, ok, paged, queryOf, type Route } from "./route.ts";
import { now } from "./site.ts";

const newPull = z.object({
  title,
  body: body.default(""),
  head: z.string(),
  head_repo: z.string().optional(),
  base: z.string(),
  draft: z.boolean().default(false),
  maintainer_can_modify: z.boolean().default(true),
});

function pullOf({ site, first }: Asked): PullItem {
  return site.pull(Number(first));
}

function render({ site, call }: Asked, item: PullItem): object {
  return pullJson(site, item, call.headers["x-github-api-version"]);
}

function renderOne(asked: Asked, item: PullItem): object {
  const { mergedAt, mergeable } = item.pull;
  return { ...render(asked, item), merged: mergedAt !== null, mergeable: item.open ? mergeable : null };
}

function listPulls(asked: Asked): Reply {
  const { state, head = "" } = queryOf(asked.call, z.object({ state: stateFilter, head: z.string().optional() }));
  // Without the owner's prefix, the filter is ignored.
  const [owner, branch] = head.split(":");
  const fromHead = ({ pull }: PullItem): boolean =>
    !branch || (pull.branch === branch && pull.from.toLowerCase().startsWith(`${owner?.toLowerCase()}/`));
  const items = asked.site.pulls().filter((item) => inState(item, state) && fromHead(item));
  return paged(asked, items.reverse(), (page) => page.map((item) => render(asked, item)));
}

async function createPull(asked: Asked): Promise<Reply> {
  const { site, call, token } = asked;
  const { head, head_repo, maintainer_can_modify, ...fields } = bodyOf(call, newPull);
  const [branch = "", owner] = head.split(":").reverse();
  const owned = [...site.repositories.keys()].find((name) => name.toLowerCase().startsWith(`${owner?.toLowerCase()}/`));
  const from = head_repo ?? (owner ? (owned ?? "") : site.name);
  if (from === site.name) needPush(asked);
  else if (maintainer_can_modify && token.login.endsWith("[bot]")) {
    throw new Refusal(422, "Validation Failed", {
      errors: [{ field: "fork_collab", code: "custom" }],
      malformed: true,
    });
  }
  return ok(renderOne(asked, await site.openPull({ ...fields, from, branch, author: token.login })), 201);
}

async function getPull(asked: Asked): Promise<Reply> {
  const item = pullOf(asked);
  const reply = ok(renderOne(asked, item));
  if (item.open) await asked.site.workOutMergeable(item);
  return reply;
}

function editPull(asked: Asked): Reply {
  edit(asked, pullOf(asked));
  return ok(renderOne(asked, pullOf(asked)));
}

async function mergePull(asked: Asked): Promise<Reply> {
  needPush(asked);
  const { site, call, token } = asked;
  const item = pullOf(asked);
  const { merge_method } = bodyOf(
    call,
    z.object({ merge_method: z.enum(["merge", "squash", "rebase"]).default("merge") }),
  );
  if (item.pull.draft) throw new Refusal(405, "Pull Request is still a draft");
  const rules = site.rulesFor(token.login, item.pull.base);
  const approvals = item.pull.reviews.filter(({ state, author }) => state === "APPROVED" && site.mayPush(author));
  if (rules && (rules.restrictUpdates || new Set(approvals.map(({ author }) => author)).size < rules.approvals)) {
    throw new Refusal(405, "Repository rule violations found");
  }
  return ok({ merged: true, sha: await site.merge(item, merge_method) });
}

function reviewJson(review: Review): object {
  const { created_at, updated_at: _, ...rest } = remarkJson(review) as Record<string, unknown>;
  return { ...rest, state: review.state, ...(review.state !== "PENDING" && { submitted_at: created_at }) };
}

/** A pending review shows only to its author. */
function visibleReviews(asked: Asked): Review[] {
  return pullOf(asked).pull.reviews.filter(({ state, author }) => state !== "PENDING" || author === asked.token.login);
}

function listInline(asked: Asked): Reply {
  const all = visibleReviews(asked).flatMap(({ id, inline }) =>
    inline.map((each) => ({ ...remarkJson(each), path: each.path, line: each.line, pull_request_review_id: id })),
  );
  return paged(asked, all);
}

function createReview(asked: Asked): Reply {
  const { site, call, token } = asked;
  const item = pullOf(asked);
  const states = { APPROVE: "APPROVED", REQUEST_CHANGES: "CHANGES_REQUESTED", COMMENT: "COMMENTED" } as const;
  const fields = bodyOf(
    call,
    z.object({ event: z.enum(["APPROVE", "REQUEST_CHANGES", "COMMENT"]), body: body.default("") }),
  );
  if (fields.event !== "COMMENT" && item.author === token.login) {
    throw new Refusal(422, "Can not approve your own pull request");
  }
  const state = states[fields.event];
  const review: Review = { id: site.newId(), author: token.login, body: fields.body, at: now(), state, inline: [] };
  item.pull.reviews.push(review);
  site.change(item, {});
  return ok(reviewJson(review));
}

/** The one GraphQL call that matters here: it is how a token gets round a draft. */
export function markReady(asked: Asked): Reply {
  const text = asked.call.body.toString();
  const number = text.includes("markPullRequestReadyForReview") ? /PR_(\d+)/.exec(text)?.[1] : undefined;
  if (!number) throw new Refusal(400, "The stand-in has no such GraphQL operation", { malformed: true });
  const item = asked.site.pull(Number(number));
  if (item.author !== asked.token.login) needPush(asked);
  item.pull.draft = false;
  asked.site.change(item, {});
  return ok({ data: { markPullRequestReadyForReview: { pullRequest: { isDraft: false } } } });
}

export const pullRoutes: Route[] = [
  ["GET", /^\/pulls$/, "pull_requests", listPulls],
  ["POST", /^\/pulls$/, "pull_requests", createPull],
  ["GET", /^\/pulls\/(\d+)$/, "pull_requests", getPull],
  ["PATCH", /^\/pulls\/(\d+)$/, "pull_requests", editPull],
  ["PUT", /^\/pulls\/(\d+)\/merge$/, "contents", mergePull],
  ["GET", /^\/pulls\/(\d+)\/reviews$/, "pull_requests", (asked) => paged(asked, visibleReviews(asked).map(reviewJson))],
  ["POST", /^\/pulls\/(\d+)\/reviews$/, "pull_requests", createReview],
  ["GET", /^\/pulls\/(\d+)\/comments$/, "pull_requests", listInline],
];
