import type { Item, PullItem, Remark } from "./records.ts";
import type { Site } from "./site.ts";

export function userJson(login: string): object {
  return { login, type: login.endsWith("[bot]") ? "Bot" : "User" };
}

export function labelsJson(names: string[]): object[] {
  return names.map((name) => ({ name }));
}

function sharedJson(site: Site, item: Item): object {
  return {
    number: item.number,
    title: item.title,
    body: item.body || null,
    user: userJson(item.author),
    state: item.open ? "open" : "closed",
    labels: labelsJson(item.labels),
    created_at: item.createdAt,
    updated_at: item.updatedAt,
    html_url: site.pageOf(item),
  };
}

export function issueJson(site: Site, item: Item): object {
  return { ...sharedJson(site, item), ...(item.pull && { pull_request: { merged_at: item.pull.mergedAt } }) };
}

export function pullJson(site: Site, item: PullItem, version: unknown): object {
  const { pull } = item;
  // Before a merge GitHub names a test commit that is on no branch.
  const mergeCommit = pull.mergeCommit ?? [...pull.head].reverse().join("");
  return {
    ...sharedJson(site, item),
    node_id: `PR_${item.number}`,
    draft: pull.draft,
    merged_at: pull.mergedAt,
    ...(version !== "2026-03-10" && { merge_commit_sha: mergeCommit }),
    head: { ref: pull.branch, sha: pull.head, repo: { full_name: pull.from } },
    base: { ref: pull.base, sha: pull.baseCommit, repo: { full_name: site.name } },
  };
}

/** Everyone shows as a member, since that says nothing about what they may do. */
export function remarkJson({ id, author, body, at }: Remark): object {
  return { id, user: userJson(author), body, created_at: at, updated_at: at, author_association: "MEMBER" };
}
