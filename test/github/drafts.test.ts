import { Octokit } from "@octokit/rest";
import { expect, test } from "vitest";
import { Api } from "../../src/github/api.ts";
import { ForbiddenRequest } from "../../src/github/errors.ts";
import { BranchTaken } from "../../src/github/github.ts";
import { inert } from "../../src/github/inert.ts";
import { draft, studio } from "./studio.ts";

const repo = "/repos/studio/game";
const ready = {
  query: 'mutation { markPullRequestReadyForReview(input: { pullRequestId: "PR_1" }) { clientMutationId } }',
};

test("rule 1: the client refuses to merge, mark ready or approve, though its token could", async () => {
  const { hub, settings, openDraft, writes } = await studio();
  await openDraft();
  await hub.commit({ "deploy.txt": "go" }, { branch: "deploy" });
  const deploy = await hub.openPull({ branch: "deploy", title: "Deploy" });
  const { octokit } = new Api(settings(), { GITHUB_TOKEN: hub.token });
  const pull = { title: "x", head: "studio:fix/dc-2", base: "main" };
  const before = writes().length;

  for (const [route, fields] of [
    [`PUT ${repo}/pulls/1/merge`],
    [`POST ${repo}/merges`, { base: "main", head: draft.branch }],
    ["POST /graphql", ready],
    [`POST ${repo}/pulls/${deploy}/reviews`, { event: "APPROVE" }],
    [`PATCH ${repo}/git/refs/heads/main`, { sha: "a" }],
    [`POST ${repo}/releases`, { tag_name: "v9" }],
    [`POST ${repo}/pulls`, pull],
    [`POST ${repo}/pulls`, { ...pull, draft: "true" }],
    [`POST ${repo}/pulls`, { ...pull, draft: true, head: "deploy" }],
    [`POST ${repo}/pulls`, { ...pull, draft: true, issue: 3 }],
    [`POST ${repo}/pulls`, { data: JSON.stringify(pull) }],
    [`PATCH ${repo}/pulls/1`, { base: "deploy" }],
    [`PATCH ${repo}/pulls/1?state=closed`],
    [`PATCH ${repo}/pulls/${deploy}`, { title: "Mine now" }],
    [`POST ${repo}/issues/${deploy}/labels`, { labels: ["automerge"] }],
    [`POST ${repo}/issues/${deploy}/comments`, { body: "/merge" }],
    [`DELETE ${repo}/issues/1/labels/%2e%2e`],
    ["POST /repos/studio/game-two/issues", { title: "x" }],
  ] as [string, object?][]) {
    await expect(octokit.request(route, { ...fields }), route).rejects.toThrow(ForbiddenRequest);
  }
  const elsewhere = await studio();
  await expect(octokit.request(`GET ${elsewhere.hub.url}${repo}`)).rejects.toThrow(ForbiddenRequest);
  expect(elsewhere.hub.requests).toEqual([]);
  expect(writes()).toHaveLength(before);
  expect((await hub.pulls())[0]).toMatchObject({ draft: true, merged: false });

  const plain = new Octokit({ baseUrl: hub.url, auth: hub.token });
  await plain.request("POST /graphql", ready);
  hub.site.ruleset = { approvals: 1 };
  await expect(plain.request(`PUT ${repo}/pulls/1/merge`)).rejects.toThrow(/rule violations/);
  hub.site.ruleset = null;
  await plain.request(`PUT ${repo}/pulls/1/merge`);
  expect(await hub.file("fuel.js")).toBe("price = 1\n");
});

test("a draft opens once, follows amendments, and stays closed once a person closes it", async () => {
  const { hub, github, pushFix, writes } = await studio();
  const head = await pushFix();
  const order = { ...draft, labels: ["safety:review-needed"] };
  const [first, second] = await Promise.all([github.ensureDraft(order), github.ensureDraft(order)]);
  expect(first).toEqual(second);
  expect(first).toMatchObject({ state: "open", head, mergeCommit: null, labels: order.labels });
  expect(await (await fetch(first.url)).text()).toContain("+price = 1");

  await github.ensureDraft({ ...order, title: "t".repeat(300), body: `Amended.${"x".repeat(70_000)}` });
  expect(await hub.pulls()).toMatchObject([{ draft: true, body: expect.stringMatching(/^Amended/) }]);

  hub.closeItem(first.number);
  const before = writes().length;
  expect(await github.ensureDraft(order)).toMatchObject({ number: first.number, state: "closed" });
  expect(writes()).toHaveLength(before);
  expect(await github.ensureDraft({ ...order, ignore: [first.number] })).toMatchObject({ number: 2, state: "open" });
});

test("a pull request that a stranger or a person opened on the bot's branch name is not the bot's", async () => {
  const { hub, github, pushFix } = await studio();
  const body = "<!-- bugbot:pull%3Afix%2Fdc-1 -->";
  const fork = await hub.fork("stranger");
  await hub.commit({ "other.js": "x" }, { repo: fork, branch: draft.branch });
  await hub.openPull({ repo: fork, branch: draft.branch, title: "Stranger's", body, by: "stranger" });
  await pushFix();
  const theirs = await hub.openPull({ branch: draft.branch, title: "Person's", body });

  await expect(github.ensureDraft(draft)).rejects.toThrow(BranchTaken);
  hub.closeItem(theirs);
  await github.ensureDraft(draft);
  expect((await hub.pulls()).map(({ title }) => title)).toEqual(["Stranger's", "Person's", draft.title]);
});

test.each(["merge", "squash", "rebase"] as const)("after a %s the merge commit is on the base", async (method) => {
  const { hub, github, pushFix } = await studio();
  const bystander = hub.openIssue({ title: "Another bug" });
  await pushFix();
  const { number } = await github.ensureDraft({ ...draft, body: inert(`Fixes #${bystander}`) });
  await hub.commit({ "moved.js": "x" });
  await hub.merge(number, method);
  expect(await github.pull(number)).toMatchObject({ state: "merged", mergeCommit: (await hub.branches()).main });
  expect(await hub.files()).toEqual(["fuel.js", "moved.js"]);
  expect(await hub.file("fuel.js")).toBe("price = 1\n");
  expect(await github.issue(bystander)).toMatchObject({ open: true });
});

test("a base that moved shows as a conflict once GitHub knows, and an unchanged poll is free", async () => {
  const { hub, github, openDraft } = await studio();
  const { number } = await openDraft();
  await hub.commit({ "fuel.js": "price = 3\n" });
  expect((await github.pull(number)).conflict).toBe(false);
  expect((await github.pull(number)).conflict).toBe(true);
  expect((await github.pull(number)).conflict).toBe(true);
  expect(hub.requests.at(-1)?.status).toBe(304);
});

test("feedback comes from all three lists, and only from people who may write", async () => {
  const { hub, github, openDraft } = await studio();
  const { number } = await openDraft();
  await github.comment(number, { marker: "note", body: "From the bot" });
  hub.comment(number, "Rename it", { by: "ana", permission: "maintain" });
  hub.comment(number, "By hand, from the token's owner", { by: "bugbot" });
  hub.comment(number, "From triage", { by: "tom", permission: "triage" });
  hub.comment(number, "Coverage fell", { by: "coverage[bot]", permission: "write" });
  hub.review(number, { state: "CHANGES_REQUESTED", body: "From a stranger", by: "eve" });
  hub.review(number, { state: "APPROVED" });
  hub.review(number, { state: "DISMISSED", body: "Old", inline: [{ path: "fuel.js", line: 1, body: "Old too" }] });
  hub.review(number, { state: "COMMENTED", body: "Close", inline: [{ path: "fuel.js", line: 1, body: "Why 1?" }] });
  expect((await github.feedback(number)).map(({ author, text }) => `${author}: ${text}`)).toEqual([
    "ana: Rename it",
    "bugbot: By hand, from the token's owner",
    "maintainer: Close",
    "maintainer: fuel.js:1: Why 1?",
  ]);
});

test("CI is green only when something passed and nothing else is open, with or without check runs", async () => {
  const { hub, github, connect } = await studio();
  const permissions = { statuses: "read", actions: "read" } as const;
  const fineGrained = connect({ GITHUB_TOKEN: hub.addToken({ permissions }) });
  const runs = (...conclusions: (string | null)[]) =>
    conclusions.map((conclusion, n) => ({ name: `job${n}`, conclusion }));
  const passing = Array.from({ length: 100 }, (_, n) => ({ context: `s${n}`, state: "success" as const }));
  for (const [results, state] of [
    [{}, "none"],
    [{ runs: runs("skipped") }, "none"],
    [{ runs: runs("success", "cancelled") }, "none"],
    [{ runs: runs("success", null) }, "pending"],
    [{ runs: runs("action_required") }, "pending"],
    [{ runs: runs("success", "skipped") }, "green"],
    [{ runs: runs(null, "timed_out") }, "red"],
    [{ runs: runs("success", "startup_failure") }, "red"],
    [{ runs: runs("success"), statuses: [...passing, { context: "last", state: "error" }] }, "red"],
  ] as [Parameters<typeof hub.setCi>[1], string][]) {
    hub.setCi("abc", results);
    const seen = [(await github.ci("abc")).state, (await fineGrained.ci("abc")).state];
    expect(seen, JSON.stringify(results.runs)).toEqual([state, state]);
  }

  const log = `${"noise\n".repeat(50_000)}expected 1, got 2`;
  hub.setCi("abc", {
    checks: [{ name: "lint", conclusion: "failure", summary: "2 problems" }],
    runs: [{ name: "test", conclusion: "failure", log }, ...runs("failure")],
  });
  expect((await github.ci("abc")).failing).toEqual(["lint", "test", "job0"]);
  const text = await github.ciLog("abc");
  expect(text).toMatch(/2 problems.*noise\nexpected 1, got 2\n.*not available/s);
  expect(text.length).toBeLessThan(10_000);
});
