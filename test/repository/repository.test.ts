import { once } from "node:events";
import { chmodSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { Repository } from "../../src/repository/repository.ts";
import { git, makeProject, makeRepo, scratch, sums, write } from "../support/repos.ts";

const date = new Date("2026-01-02T03:04:05Z");

async function withFix() {
  const project = await makeProject();
  const { repository, base, dir } = project;
  const patch = project.patch(sums.fix);
  const tree = await repository.trees.patched(base, patch);
  const commit = (message: string) => repository.commit({ base, patch, tree, message, date });
  const push = (commit: string, o: object = {}) =>
    repository.push({ to: { url: dir }, branch: "fix/dc-1", commit, defaultBranch: "main", ours: [], ...o });
  const branches = () => git(dir, "for-each-ref", "--format=%(refname:short) %(subject)", "refs/heads");
  return { ...project, humanCommit: project.commit, patch, tree, commit, push, branches };
}

test("rule 2: the bot pushes only to its own branch names, and never to the default branch", async () => {
  const { commit, push, branches } = await withFix();
  const fix = await commit("Fix");
  for (const branch of [
    "main",
    "fix/dc-",
    "fix/dc-1\n",
    "fix/dc-1:main",
    "x/fix/dc-1",
    "auto/run-../../main",
    "--mirror",
  ]) {
    await expect(push(fix, { branch })).rejects.toThrow("not one of the bot's own");
  }
  await expect(push(fix, { defaultBranch: "fix/dc-1" })).rejects.toThrow("not one of the bot's own");
  await expect(push("")).rejects.toThrow("not a full git id");
  for (const branch of ["feat/fr-2-2", "auto/fix-issue-3", "auto/run-a_1"]) await push(fix, { branch });
  expect(branches()).toBe("auto/fix-issue-3 Fix\nauto/run-a_1 Fix\nfeat/fr-2-2 Fix\nmain Start\n");
});

test("rule 2: a push can be repeated and can replace the bot's commit, but never a person's", async () => {
  const { commit, push, branches, dir, humanCommit } = await withFix();
  const [first, second] = [await commit("First"), await commit("Second")];
  expect([await push(first), await push(first), await push(second, { ours: [first] })]).toEqual(
    Array(3).fill("pushed"),
  );
  const theirs = humanCommit({}, "Theirs");
  git(dir, "branch", "-f", "fix/dc-1", theirs);
  expect(await push(first, { ours: [first, second] })).toBe("foreign-commits");

  // The person pushes between the bot's look at the branch and its push.
  git(dir, "branch", "-f", "fix/dc-1", second);
  let calls = 0;
  const authorization = async () => (++calls === 2 ? git(dir, "branch", "-f", "fix/dc-1", theirs) : "none");
  expect(await push(first, { ours: [second], to: { url: dir, authorization } })).toBe("foreign-commits");
  expect(branches()).toContain("fix/dc-1 Theirs");
});

test("a push that the server refuses gives its reason", async () => {
  const { commit, push, dir } = await withFix();
  write(dir, { ".git/hooks/pre-receive": "#!/bin/sh\necho GH013: rule violations; exit 1\n" });
  chmodSync(join(dir, ".git/hooks/pre-receive"), 0o755);
  expect(await push(await commit("Fix"))).toEqual({ rejected: expect.stringContaining("GH013") });
});

test("the token goes in a header, and is in no error when the server is down", async () => {
  const seen: unknown[] = [];
  const server = createServer((request, response) => {
    seen.push(request.headers.authorization);
    response.writeHead(502).end();
  }).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  const to = {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}/a/b.git`,
    authorization: async () => "Basic canary",
  };
  const { commit, push } = await withFix();
  const error = await push(await commit("Fix"), { to }).catch((thrown) => thrown);
  expect(error.message).toContain("502");
  expect(JSON.stringify([error, error.stack])).not.toContain("canary");
  expect(seen).toEqual(["Basic canary"]);
});

test("rule 5: only the proved tree can be committed, and always as the same commit", async () => {
  const { repository, base, patch, tree, commit } = await withFix();
  expect(await commit("Fix")).toBe(await commit("Fix"));
  const swapped = patch.replace("$1 + $2", "$1 * $2");
  await expect(repository.commit({ base, patch: swapped, tree, message: "Fix", date })).rejects.toThrow("was proved");
});

test("rule 6: notes can be committed only under docs/autopilot", async () => {
  const { repository, base } = await makeProject();
  const note = (path: string) =>
    repository.commitFiles({ base, files: [{ path, content: "é\n" }], message: "Notes", date });
  for (const path of ["src/a.md", "docs/autopilot/../../a.md", "docs/autopilot/.gitattributes", "docs/autopilot"]) {
    await expect(note(path)).rejects.toThrow("Refused");
  }
  const path = "docs/autopilot/run-1/summary.md";
  expect(await repository.files(await note(path), ["docs"])).toEqual([{ path, text: "é\n" }]);
});

test("the clone follows branches and tags, and reads only regular text files", async () => {
  const origin = makeRepo({
    "README.md": "Hello",
    "docs/a b.md": "ä\n",
    "docs/empty.md": "",
    "docs/x.md": Buffer.from([0]),
  });
  symlinkSync("../README.md", join(origin.dir, "docs/link.md"));
  git(origin.dir, "tag", "v1.0");
  const dir = join(scratch(), "clone.git");
  const [repository] = await Promise.all([1, 2].map(() => Repository.open(dir, { url: origin.dir })));
  if (!repository) throw new Error("No clone");
  const fix = origin.commit({});
  for (const tag of ["v1.9", "v1.10"]) git(origin.dir, "tag", tag);
  const head = origin.commit({});

  await repository.ensure(fix);
  expect(await Promise.all([repository.fetchHead(), repository.fetchHead("main")])).toEqual(
    Array(2).fill({ branch: "main", commit: head }),
  );
  await expect(repository.fetchHead("trunk")).rejects.toThrow('no branch "trunk"');
  expect(await repository.files(head, ["README*", "docs/**/*.md"])).toEqual([
    { path: "README.md", text: "Hello" },
    { path: "docs/a b.md", text: "ä\n" },
    { path: "docs/empty.md", text: "" },
  ]);
  await repository.fetchTags();
  expect([await repository.tagsContaining(fix), await repository.tagsContaining(head)]).toEqual([
    ["v1.9", "v1.10"],
    [],
  ]);
});

test("a shallow clone on a detached HEAD can be the remote", async () => {
  const origin = makeRepo();
  const head = origin.commit({});
  const [root, checkout] = [scratch(), scratch()];
  git(root, "clone", "-q", "--depth=1", `file://${origin.dir}`, "shallow");
  git(join(root, "shallow"), "checkout", "-q", "--detach");
  const repository = await Repository.open(join(root, "clone.git"), { url: join(root, "shallow") });
  await repository.checkOut((await repository.fetchHead()).commit, checkout);
  expect(git(checkout, "log", "--format=%H")).toBe(`${head}\n`);
});

test("rule 23: a change is undone only where a later commit put the old code back", async () => {
  const { base, commit, repository } = await makeProject();
  const fixed = commit({ ...sums.fix, ...sums.test });
  const kept = commit({ "test/add.sh": null, "src/other.sh": "true\n" });
  const reworked = commit({ "src/add.sh": "add() { expr $1 + $2; }\n" });
  const reverted = commit({ "src/add.sh": sums.files["src/add.sh"] });
  await repository.fetchHead();
  const undone = (later: string) => repository.undone(fixed, later, (path) => path.startsWith("src/"));
  expect(await Promise.all([base, fixed, kept, reworked, reverted].map(undone))).toEqual([
    false,
    false,
    false,
    false,
    true,
  ]);
});
