import type { RestEndpointMethodTypes } from "@octokit/rest";
import { oneLine } from "../platform/text.ts";
import { type Api, pageSize } from "./api.ts";
import { unlessRefused } from "./errors.ts";
import { completeLabels, labelNames } from "./labels.ts";
import { bears, isOurs, marked } from "./marker.ts";

export const titleLimit = 256;

export interface Issue {
  number: number;
  title: string;
  body: string;
  open: boolean;
  /** In lower case. */
  labels: string[];
  author: string;
  ours: boolean;
  updatedAt: string;
  createdAt: string;
  url: string;
}

export interface NewIssue {
  marker: string;
  title: string;
  body: string;
  labels: string[];
}

type RawIssue = RestEndpointMethodTypes["issues"]["get"]["response"]["data"];

function toIssue(raw: RawIssue, login: string): Issue {
  return {
    number: raw.number,
    title: raw.title,
    body: raw.body ?? "",
    open: raw.state === "open",
    labels: labelNames(raw.labels),
    author: raw.user?.login ?? "ghost",
    ours: isOurs(raw, login),
    updatedAt: raw.updated_at,
    createdAt: raw.created_at,
    url: raw.html_url,
  };
}

async function list(api: Api, filter: { since?: string; creator?: string }): Promise<RawIssue[]> {
  const { octokit, where } = api;
  const query = { ...where, ...filter, state: "all", sort: "updated", direction: "asc", per_page: pageSize } as const;
  const items = await octokit.paginate(octokit.issues.listForRepo, query);
  // An issue that changes during the walk is listed again; the later copy wins.
  return [...new Map(items.filter((item) => !item.pull_request).map((item) => [item.number, item])).values()];
}

export async function issuesSince(api: Api, since: string | null): Promise<Issue[]> {
  const login = await api.login();
  return (await list(api, since ? { since } : {})).map((raw) => toIssue(raw, login));
}

export async function issue(api: Api, number: number): Promise<Issue | null> {
  const { octokit, where } = api;
  const answer = await unlessRefused(octokit.issues.get({ ...where, issue_number: number }), [301, 404, 410], null);
  if (answer) return answer.data.pull_request ? null : toIssue(answer.data, await api.login());
  // A hidden or renamed repository answers in the same way, and must not pass for a deleted issue.
  await octokit.repos.get({ ...where });
  return null;
}

export async function fileIssue(api: Api, { marker, title, body, labels }: NewIssue): Promise<Issue> {
  const login = await api.login();
  const fields = { ...api.where, title: oneLine(title, titleLimit), body: marked(body, marker), labels };
  const raw = await api.once(
    async () => (await list(api, { creator: login })).find((item) => bears(item, login, marker)),
    async () => (await api.octokit.issues.create(fields)).data,
  );
  const filed = toIssue(raw, login);
  return filed.open ? { ...filed, labels: await completeLabels(api, filed, labels) } : filed;
}
