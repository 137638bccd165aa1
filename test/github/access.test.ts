import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { execa } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { startGitHub } from "../../demo/stand-ins/github/index.ts";
import { readOnlyRemote } from "../../src/github/remote.ts";
import { UserError } from "../../src/platform/user-error.ts";
import { type Remote, Repository } from "../../src/repository/repository.ts";
import { draft, folder, studio } from "./studio.ts";

async function clone(from: Remote) {
  const repository = await Repository.open(join(await folder(), "clone"), from);
  const { commit: base } = await repository.fetchHead();
  const files = [{ path: "docs/autopilot/a.md", content: "a" }];
  const commit = await repository.commitFiles({ base, files, message: "Note", date: new Date() });
  const push = (to: Remote) => repository.push({ to, branch: draft.branch, commit, defaultBranch: "main", ours: [] });
  return { commit, push };
}

test("a bad set-up is named with its remedy, and no secret is quoted", async () => {
  const { hub, connect } = await studio();
  const { appId, key } = await hub.app();
  for (const [secrets, settings, remedy] of [
    [{}, {}, /GITHUB_TOKEN is not set/],
    [{ GITHUB_TOKEN: "hush\nhush" }, {}, /Paste it again/],
    [{ GITHUB_TOKEN: "hush" }, {}, /Make a new token/],
    [{ GITHUB_TOKEN: hub.token }, { repo: "studio/other" }, /Check github.repo/],
    [{ GITHUB_TOKEN: hub.readOnlyToken }, {}, /permission issues=read/],
    [{ GITHUB_APP_KEY: key }, {}, /github.appId is not/],
    [{ GITHUB_APP_KEY: "-----BEGIN hush" }, { appId }, /not a private key/],
    [{ GITHUB_APP_KEY: key }, { appId: 1 }, /current key of the App/],
    [{ GITHUB_APP_KEY: key }, { appId, repo: "studio/other" }, /install the App on studio\/other/],
  ] as const) {
    const error = await (async () => connect(secrets, settings).issuesSince(null))().catch((thrown) => thrown);
    expect(error).toBeInstanceOf(UserError);
    expect(error.message).toMatch(remedy);
    expect(error.message).not.toMatch(/hush|ghp_|BEGIN/);
  }
});

test("an App on Enterprise Server pushes and opens a draft, with its key as a file or on one line", async () => {
  const { hub, connect } = await studio();
  const { appId, key } = await hub.app();
  const file = join(await folder(), "app.pem");
  await writeFile(file, key);
  const settings = { appId, apiUrl: `${hub.url}/api/v3/` };
  const github = connect({ GITHUB_APP_KEY: file }, settings);
  const { commit, push } = await clone(github.upstream);
  await expect(push(github.upstream)).rejects.toThrow();
  hub.expireAppTokens();
  expect(await push(github.pushTarget)).toBe("pushed");
  await connect({ GITHUB_APP_KEY: key.replaceAll("\n", "\\n") }, settings).ensureDraft(draft);
  expect(await hub.pulls()).toMatchObject([{ head: commit, draft: true, author: "bugbot-app[bot]" }]);
  expect(await github.canMerge("main")).toBe("possible");
});

test("rule 11: with a fork, the bot needs no push access and its branch never reaches the repository", async () => {
  const { hub, connect } = await studio();
  hub.site.roles.set("bugbot", "read");
  const fork = await hub.fork("bugbot");
  const github = connect(undefined, { fork });
  await (await clone(github.upstream)).push(github.pushTarget);
  await github.ensureDraft(draft);
  await github.ensureDraft(draft);
  expect(await hub.pulls()).toMatchObject([{ from: fork, draft: true, diff: expect.stringContaining("a.md") }]);
  expect(Object.keys(await hub.branches())).toEqual(["main"]);
  expect(await github.canMerge("main")).toBe("blocked");
});

test("a runner's remote fetches but cannot push, and needs no token for a public repository", async () => {
  const { hub, settings } = await studio();
  const remote = readOnlyRemote(settings(), hub.readOnlyToken);
  await expect((await clone(remote)).push(remote)).rejects.toThrow();
  await expect(clone(readOnlyRemote(settings()))).rejects.toThrow();
  hub.site.private = false;
  await clone(readOnlyRemote(settings()));

  const urlFor = (extra: object) => readOnlyRemote(settings(extra)).url;
  expect(urlFor({ apiUrl: "https://api.github.com" })).toBe("https://github.com/studio/game.git");
  expect(urlFor({ apiUrl: "https://api.corp.test/api/v3" })).toBe("https://api.corp.test/studio/game.git");
  expect(urlFor({ gitUrl: "https://git.corp.test/" })).toBe("https://git.corp.test/studio/game.git");
});

test("only rules that really bind the token count as stopping a merge", async () => {
  const { hub, github, connect } = await studio();
  for (const [ruleset, power] of [
    [{ approvals: 1 }, "blocked"],
    [{ approvals: 0, restrictUpdates: true }, "blocked"],
    [{ approvals: 0 }, "possible"],
    [{ approvals: 1, dismissStale: false }, "possible"],
    [{ approvals: 1, bypass: ["bugbot"] }, "possible"],
    [null, "possible"],
  ] as [typeof hub.site.ruleset, string][]) {
    hub.site.ruleset = ruleset;
    expect(await github.canMerge("main"), JSON.stringify(ruleset)).toBe(power);
  }
  hub.site.classicProtection = true;
  expect(await github.canMerge("main")).toBe("unknown");
  expect(await github.defaultWorkflowWrites()).toBeNull();
  const admin = connect({ GITHUB_TOKEN: hub.addToken({ permissions: { administration: "read" } }) });
  expect(await admin.defaultWorkflowWrites()).toBe(false);
});

test("releases come oldest first, without drafts", async () => {
  const { hub, github } = await studio();
  await hub.release("v1");
  await hub.release("v2-rc", { prerelease: true });
  await hub.release("v2", { draft: true });
  expect(await github.releases()).toMatchObject([{ tag: "v1" }, { tag: "v2-rc", prerelease: true }]);
});

test("the stand-in copies a repository, and lets a token push to the default branch until a ruleset is set", async () => {
  const seed = await folder();
  const env = { PATH: process.env.PATH, GIT_CONFIG_GLOBAL: "/dev/null", GIT_TERMINAL_PROMPT: "0" };
  const git = (...args: string[]) =>
    execa("git", ["-c", "user.name=a", "-c", "user.email=a@a.test", ...args], { cwd: seed, env, extendEnv: false });
  await git("init", "--initial-branch=trunk");
  await git("commit", "--allow-empty", "-m", "One");
  const hub = await startGitHub({ seed });
  onTestFinished(hub.close);
  const url = `${hub.url.replace("://", `://x-access-token:${hub.token}@`)}/${hub.repo}.git`;

  await git("commit", "--allow-empty", "-m", "Two");
  hub.site.ruleset = { approvals: 1 };
  await expect(git("push", url, "trunk")).rejects.toThrow(/GH013/);
  hub.site.ruleset = null;
  await git("push", url, "trunk");
  await hub.commit({ ".github/workflows/ci.yml": "on: push" }, { message: "Three\n" });
  expect(await hub.log()).toEqual(["Three\n", "Two\n", "One\n"]);
  expect((await git("log", "--all", "--format=%s")).stdout).toBe("Two\nOne");

  await git("pull", url, "trunk");
  await git("rm", ".github/workflows/ci.yml");
  await git("commit", "-m", "Four");
  await expect(git("push", url, "trunk:other")).rejects.toThrow(/update workflow/);
});
