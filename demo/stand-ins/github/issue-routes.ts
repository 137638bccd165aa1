import { z } from "zod";
import type { Reply } from "../http.ts";
import { type Item, Refusal } from "./records.ts";
import { issueJson, labelsJson, remarkJson } from "./render.ts";
import { type Asked, bodyOf, needPush, ok, paged, queryOf, type Route } from "./route.ts";
import { now } from "./site.ts";

export const title = z.string().trim().min(1).max(256);
export const body = z.string().max(65_536, "body is too long (maximum is 65536 characters)");
export const stateFilter = z.enum(["open", "closed", "all"]).default("open");
const label = z.string().trim().min(1).max(50);
const labels = z.array(label).max(100);

const issueFilter = z.object({
  state: stateFilter,
  since: z.iso.datetime({ offset: true }).optional(),
  creator: z.string().optional(),
  labels: z.string().optional(),
  sort: z.enum(["created", "updated"]).default("created"),
  direction: z.enum(["asc", "desc"]).default("desc"),
});

export function inState(item: Item, state: "open" | "closed" | "all"): boolean {
  return state === "all" || item.open === (state === "open");
}

function listIssues(asked: Asked): Reply {
  const { site } = asked;
  const filter = queryOf(asked.call, issueFilter);
  const items = site.items.filter(
    (item) =>
      !item.gone &&
      inState(item, filter.state) &&
      (!filter.since || Date.parse(item.updatedAt) >= Date.parse(filter.since)) &&
      (filter.creator ?? item.author) === item.author &&
      (filter.labels?.split(",") ?? []).every((name) => item.labels.includes(site.findLabel(name) ?? name)),
  );
  if (filter.sort === "updated") items.sort((a, b) => a.updatedAt.localeCompare(b.updatedAt));
  if (filter.direction === "desc") items.reverse();
  return paged(asked, items, (page) => page.map((item) => issueJson(site, item)));
}

function createIssue({ site, call, token }: Asked): Reply {
  const fields = bodyOf(call, z.object({ title, body: body.default(""), labels: labels.default([]) }));
  const item = site.add({ title: fields.title, body: fields.body, author: token.login });
  if (site.mayPush(token.login)) site.addLabels(item, fields.labels);
  return ok(issueJson(site, item), 201);
}

/** Serves pull requests too. */
export function edit(asked: Asked, item: Item): void {
  if (item.author !== asked.token.login) needPush(asked);
  const schema = z.object({ title, body, state: z.enum(["open", "closed"]) }).partial();
  const { state, ...text } = bodyOf(asked.call, schema);
  asked.site.change(item, { ...text, open: state ? state === "open" : item.open });
}

function editIssue(asked: Asked): Reply {
  edit(asked, itemOf(asked));
  return ok(issueJson(asked.site, itemOf(asked)));
}

function createComment(asked: Asked): Reply {
  const { site, call, token } = asked;
  const item = itemOf(asked);
  const remark = { ...bodyOf(call, z.object({ body: body.min(1) })), id: site.newId(), author: token.login, at: now() };
  site.change(item, { comments: [...item.comments, remark] });
  return ok(remarkJson(remark), 201);
}

function addLabels(asked: Asked): Reply {
  needPush(asked);
  asked.site.addLabels(itemOf(asked), bodyOf(asked.call, z.object({ labels: labels.min(1) })).labels);
  return ok(labelsJson(itemOf(asked).labels));
}

function removeLabel(asked: Asked): Reply {
  needPush(asked);
  const item = itemOf(asked);
  const left = item.labels.filter((name) => name !== asked.site.findLabel(asked.second));
  if (left.length === item.labels.length) throw new Refusal(404, "Label does not exist");
  return ok(labelsJson(asked.site.change(item, { labels: left }).labels));
}

function createLabel(asked: Asked): Reply {
  needPush(asked);
  const extras = z.object({ color: z.string().regex(/^[\da-f]{6}$/i), description: z.string().max(100) }).partial();
  const { name } = bodyOf(asked.call, extras.extend({ name: label }));
  if (asked.site.findLabel(name)) {
    throw new Refusal(422, "Validation Failed", {
      errors: [{ resource: "Label", code: "already_exists", field: "name" }],
    });
  }
  asked.site.labels.push(name);
  return ok({ name }, 201);
}

function itemOf({ site, first }: Asked): Item {
  return site.item(Number(first));
}

export const issueRoutes: Route[] = [
  ["GET", /^\/issues$/, "issues", listIssues],
  ["POST", /^\/issues$/, "issues", createIssue],
  ["GET", /^\/issues\/(\d+)$/, "issues", (asked) => ok(issueJson(asked.site, itemOf(asked)))],
  ["PATCH", /^\/issues\/(\d+)$/, "issues", editIssue],
  ["GET", /^\/issues\/(\d+)\/comments$/, "issues", (asked) => paged(asked, itemOf(asked).comments.map(remarkJson))],
  ["POST", /^\/issues\/(\d+)\/comments$/, "issues", createComment],
  ["POST", /^\/issues\/(\d+)\/labels$/, "issues", addLabels],
  ["DELETE", /^\/issues\/(\d+)\/labels\/([^/]+)$/, "issues", removeLabel],
  ["GET", /^\/labels$/, "issues", (asked) => paged(asked, labelsJson(asked.site.labels))],
  ["POST", /^\/labels$/, "issues", createLabel],
];
