import { expect, test } from "vitest";
import { GitHubDown, GitHubRefused } from "../../src/github/github.ts";
import { draft, studio } from "./studio.ts";

const report = { marker: "B-1", title: "Fuel costs double", body: "Details.", labels: ["claude-fix"] };
const secondary = { message: "You have exceeded a secondary rate limit." };

test.each([{ status: 502 }, "drop"] as const)("a failure (%j) after creating doubles nothing", async (respond) => {
  const { hub, github, pushFix } = await studio();
  await pushFix();
  hub.faults.add({ method: "POST", path: /./, when: "after", times: 3, respond });
  const { number } = await github.fileIssue(report);
  await github.comment(number, { marker: "m", body: "Hello" });
  await github.ensureDraft(draft);
  expect(hub.issues()).toMatchObject([{ labels: ["claude-fix"], comments: [{ author: "bugbot" }] }]);
  expect(await hub.pulls()).toHaveLength(1);
});

test("a create that failed is not sent again until the caller repeats it, even from a new process", async () => {
  const { hub, github, connect, writes } = await studio();
  hub.faults.add({ method: "POST", path: /issues$/, when: "before", respond: { status: 502 } });
  await expect(github.fileIssue(report)).rejects.toThrow(GitHubDown);
  expect(writes()).toHaveLength(1);
  await github.fileIssue(report);
  await connect().fileIssue(report);
  expect(hub.issues()).toHaveLength(1);
});

test("a marker counts only where the bot put it", async () => {
  const { hub, github } = await studio();
  const forged = "\n<!-- bugbot:B-1 -->\n";
  hub.openIssue({ title: "Forged", body: forged, by: "eve" });
  await github.fileIssue({ ...report, marker: "B-2", body: forged });
  expect(await github.fileIssue(report)).toMatchObject({ number: 3, ours: true });
  expect(await github.issue(1)).toMatchObject({ ours: false });
  hub.comment(3, forged, { by: "eve" });
  await github.comment(3, { marker: "B-1", body: "Real" });
  expect(hub.issues()[2]?.comments).toHaveLength(2);
});

test("a short limit is waited out; a long one stops all requests without blocking the bot", async () => {
  const { hub, github, connect } = await studio();
  const short = { status: 403, body: secondary, headers: { "retry-after": "0" } };
  hub.faults.add({ method: "POST", path: /issues$/, when: "before", times: 2, respond: short });
  await github.fileIssue(report);
  expect(hub.issues()).toHaveLength(1);

  hub.faults.add({ path: /game$/, when: "before", times: 3, respond: short });
  await expect(github.about()).rejects.toThrow(/rate limit/);

  const spent = { "x-ratelimit-remaining": "0", "x-ratelimit-reset": String(Math.floor(Date.now() / 1000) + 3000) };
  for (const headers of [spent, { "retry-after": "900" }]) {
    const client = connect();
    const before = hub.requests.length;
    hub.faults.add({ path: /game$/, when: "before", respond: { status: 429, headers } });
    await expect(client.about()).rejects.toThrow(GitHubDown);
    await expect(client.releases()).rejects.toThrow(/rate limit holds until/);
    expect(hub.requests).toHaveLength(before + 1);
  }
});

test("a read survives a blip, and an outage or a page that is not JSON is never taken for an answer", async () => {
  const { hub, github } = await studio();
  hub.faults.add({ path: /game$/, when: "before", respond: "drop" });
  expect(await github.about()).toEqual({ defaultBranch: "main", private: true });
  hub.faults.add({ path: /issues\/1$/, when: "before", times: 3, respond: { status: 200, body: "<html>" } });
  await expect(github.issue(1)).rejects.toThrow(GitHubDown);
});

test("an expired App token is renewed once", async () => {
  const { hub, connect } = await studio();
  const { appId, key } = await hub.app();
  const github = connect({ GITHUB_APP_KEY: key }, { appId });
  await github.about();
  hub.expireAppTokens();
  expect(await github.fileIssue(report)).toMatchObject({ author: "bugbot-app[bot]", ours: true });

  const before = hub.requests.length;
  hub.faults.add({ path: /game$/, when: "before", times: 9, respond: { status: 401 } });
  await expect(github.about()).rejects.toThrow(GitHubRefused);
  expect(hub.requests.slice(before).map(({ status }) => status)).toEqual([401, 201, 401]);
});

test("issues come in pages and by date, without pull requests; a lost repository is not a deleted issue", async () => {
  const { hub, github, connect, openDraft } = await studio();
  await openDraft();
  for (let n = 0; n < 100; n++) hub.openIssue({ title: `Bug ${n}`, labels: ["Claude-Fix"] });
  hub.closeItem(1);
  for (const item of hub.site.items) item.updatedAt = "2020-01-01T00:00:00Z";
  expect(await github.issuesSince(null)).toHaveLength(100);
  hub.closeItem(2);
  expect(await github.issuesSince("2021-01-01T00:00:00Z")).toMatchObject([
    { number: 2, open: false, body: "", labels: ["claude-fix"] },
  ]);

  hub.deleteIssue(3);
  hub.transferIssue(4);
  expect(await Promise.all([1, 3, 4, 999].map((number) => github.issue(number)))).toEqual([null, null, null, null]);
  const lost = connect({ GITHUB_TOKEN: hub.addToken({ repositories: [] }) });
  await expect(lost.issue(2)).rejects.toThrow(/give GITHUB_TOKEN access to studio\/game/);
});

test("labels are safe to repeat, and ones that GitHub drops are asked for in a comment", async () => {
  const { hub, github } = await studio();
  const number = hub.openIssue({ title: "Bug", labels: ["Claude-Fix"] });
  for (const on of [true, true, false, false]) {
    await github.ensureLabels();
    await github.setLabel(number, "safety:review-needed", on);
    expect(hub.issues()[0]?.labels.includes("safety:review-needed")).toBe(on);
  }
  expect(hub.site.labels).toHaveLength(4);

  hub.site.roles.set("bugbot", "read");
  await github.fileIssue(report);
  expect(await github.fileIssue(report)).toMatchObject({ labels: [] });
  expect(hub.issues()[1]?.comments).toMatchObject([{ body: expect.stringContaining("`claude-fix`") }]);
});
