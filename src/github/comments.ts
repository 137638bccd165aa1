import { type Api, pageSize } from "./api.ts";
import { unlessRefused } from "./errors.ts";
import { type Authored, bears, isOurs, marked } from "./marker.ts";

export interface Feedback {
  /** Unique across GitHub's three lists. */
  id: string;
  author: string;
  text: string;
  at: string;
}

export async function comment(api: Api, number: number, o: { marker: string; body: string }): Promise<void> {
  const { octokit } = api;
  const item = { ...api.where, issue_number: number };
  const login = await api.login();
  await api.once(
    async () => {
      const comments = await octokit.paginate(octokit.issues.listComments, { ...item, per_page: pageSize });
      return comments.find((each) => bears(each, login, o.marker));
    },
    async () => (await octokit.issues.createComment({ ...item, body: marked(o.body, o.marker) })).data,
  );
}

/** What people with write access have said on a pull request, oldest first. The text is still untrusted. */
export async function feedback(api: Api, number: number): Promise<Feedback[]> {
  const login = await api.login();
  const writers = new Map<string, boolean>();
  const heard: Feedback[] = [];
  for (const remark of await remarks(api, number)) {
    const { user, body, id, at, place } = remark;
    if (!user || user.type === "Bot" || !body?.trim() || isOurs(remark, login)) continue;
    if (!writers.has(user.login)) writers.set(user.login, await mayWrite(api, user.login));
    if (writers.get(user.login)) heard.push({ id, author: user.login, text: place ? `${place}: ${body}` : body, at });
  }
  return heard.sort((a, b) => a.at.localeCompare(b.at));
}

async function remarks(api: Api, number: number): Promise<(Authored & { id: string; at: string; place?: string })[]> {
  const { octokit } = api;
  const page = { ...api.where, per_page: pageSize };
  const comments = await octokit.paginate(octokit.issues.listComments, { ...page, issue_number: number });
  const reviews = await octokit.paginate(octokit.pulls.listReviews, { ...page, pull_number: number });
  const inline = await octokit.paginate(octokit.pulls.listReviewComments, { ...page, pull_number: number });
  const withdrawn = new Set(
    reviews.filter(({ state }) => ["PENDING", "DISMISSED"].includes(state)).map(({ id }) => id),
  );
  return [
    ...comments.map((each) => ({ ...each, id: `comment-${each.id}`, at: each.created_at })),
    ...reviews
      .filter(({ id }) => !withdrawn.has(id))
      .map((each) => ({ ...each, id: `review-${each.id}`, at: each.submitted_at ?? "" })),
    ...inline
      .filter((each) => !withdrawn.has(each.pull_request_review_id ?? 0))
      .map((each) => {
        const place = each.line ? `${each.path}:${each.line}` : each.path;
        return { ...each, id: `inline-${each.id}`, at: each.created_at, place };
      }),
  ];
}

/** `author_association` is not a permission, so ask. */
async function mayWrite(api: Api, username: string): Promise<boolean> {
  const asking = api.octokit.repos.getCollaboratorPermissionLevel({ ...api.where, username });
  const answer = await unlessRefused(asking, [404], null);
  return answer !== null && ["admin", "write"].includes(answer.data.permission);
}
