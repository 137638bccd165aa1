import { chmodSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parseSettings } from "../../src/config/load.ts";
import { measure, type Submission } from "../../src/proof/measure.ts";
import { protection } from "../../src/proof/protected-paths.ts";
import { type Files, makeProject, sums } from "../support/repos.ts";

const lines = (count: number, word = "line") => Array.from({ length: count }, (_, n) => `${word} ${n}\n`).join("");
const files = (count: number) => Object.fromEntries(Array.from({ length: count }, (_, n) => [`src/f${n}`, `${n}\n`]));

async function scales(more: Files = {}) {
  const project = await makeProject({ files: { ...sums.files, ...more } });
  const weigh = (patch: Submission["patch"], o: Partial<Submission> = {}) =>
    measure(project.repository, project.settings, { base: project.base, patch, kind: "bug", ...o });
  const outcome = async (changes: Files, o: Partial<Submission> = {}) =>
    (await weigh(project.patch({ ...sums.test, ...changes }), o)).refusal?.outcome ?? "fits";
  return { ...project, weigh, outcome };
}

test("rule 4: a patch fits at each cap and is refused one past it", async () => {
  const { outcome } = await scales({ "src/old": lines(100, "old") });
  const feature = { kind: "feature" } as const;
  expect(await outcome({ ...files(4), "src/old": lines(96), "test/big": lines(998) })).toBe("fits");
  expect(await outcome({ "src/old": lines(101) })).toBe("over-cap");
  expect(await outcome(files(6))).toBe("over-cap");
  expect(await outcome({ "test/big": lines(999) })).toBe("over-cap");
  expect(await outcome({ ...files(7), "src/new": lines(293) }, feature)).toBe("fits");
  expect(await outcome({ "src/new": lines(301) }, feature)).toBe("over-cap");
  expect(await outcome(files(9), feature)).toBe("over-cap");
  expect(await outcome({ "src/new": lines(900) }, { capLifted: true })).toBe("fits");
  expect(await outcome({ "package.json": "{}" }, { capLifted: true })).toBe("protected-path");
});

test("rule 4: a rename is one file, but moving a test into the code or hiding a diff saves nothing", async () => {
  const { weigh, patch, outcome } = await scales({
    "src/big": lines(300),
    "test/big": lines(300, "test"),
    ".gitattributes": "*.dat -diff\n",
  });
  const renamed = patch({ ...sums.test, "src/big": null, "src/lärge file": lines(300) }, (dir) =>
    chmodSync(join(dir, "src/add.sh"), 0o755),
  );
  expect(await weigh(renamed)).toMatchObject({ refusal: null, size: { lines: 0, files: 2, testLines: 2 } });
  expect(await outcome({ "test/big": null, "src/moved": lines(300, "test") })).toBe("over-cap");
  const hidden = patch({ ...sums.test, "src/code.txt": lines(300, "code") }).replaceAll("code.txt", "code.dat");
  expect((await weigh(hidden)).refusal?.outcome).toBe("over-cap");
});

test("rule 6: no removal or rename of a protected file, no link, submodule, binary or look-alike name", async () => {
  const { weigh, patch, outcome } = await scales({ ".github/workflows/ci.yml": lines(9) });
  const refused: Files[] = [
    { ".github/workflows/ci.yml": null, "docs/ci.yml": lines(9) },
    { "test/.gitattributes": "* -diff\n" },
    { "test/logo.png": Buffer.from([137, 0, 1]) },
    { "src/late": `${"x".repeat(9000)}\0\n` },
    { "src/ADD.sh": "twin\n" },
    { "src/a\nb": "odd\n" },
  ];
  for (const changes of refused) expect(await outcome(changes), Object.keys(changes)[0]).toBe("protected-path");
  const link = patch(sums.test, (dir) => symlinkSync("../src", join(dir, "test/link")));
  const submodule = `${patch(sums.test)}diff --git a/lib b/lib\nnew file mode 160000\n--- /dev/null\n+++ b/lib\n@@ -0,0 +1 @@\n+Subproject commit ${"1".repeat(40)}\n`;
  for (const each of [link, submodule])
    expect((await weigh(each)).refusal?.detail).toContain("a symlink or a submodule");
});

test("rule 6: a binary patch is refused before git unpacks it, and a binary file cannot be moved", async () => {
  const picture = Buffer.from([137, 0, 1]);
  const { weigh, patch } = await scales({ "art/logo.png": picture });
  const added = await weigh(patch({ ...sums.test, "art/new.png": Buffer.alloc(9) }));
  const moved = await weigh(patch({ ...sums.test, "art/logo.png": null, "art/mark.png": picture }));
  expect([added, moved]).toMatchObject([
    { tree: null, refusal: { outcome: "protected-path" } },
    { refusal: { outcome: "protected-path", detail: expect.stringContaining("a binary file") } },
  ]);
});

const rules =
  "project: { test: 'CI=1 sh ./scripts/all.sh && node test/run.js', protectedPaths: [billing/, /db/*.sql] }";
const protectedAs = protection(parseSettings(rules, "/bugbot.yaml").project as never);

test("rule 6: a protected name stays protected in any folder and any case", () => {
  const names = `.github/workflows/a.yml .gitlab-ci.yml Jenkinsfile .husky/pre-push .pre-commit-config.yaml package.json
    package-lock.json yarn.lock pnpm-lock.yaml .npmrc node_modules/a/b.js requirements-dev.txt pyproject.toml conftest.py
    go.mod go.sum Cargo.toml Gemfile pom.xml build.gradle.kts Game.csproj jest.config.js vitest.config.mts .mocharc.yml
    Makefile .gitmodules .gitignore .git/config .env .env.local bugbot.yaml billing/pay.ts ｐackage.json package.json.`;
  const folders = fc.array(fc.stringMatching(/^\.?[a-z]{1,5}$/), { maxLength: 3 });
  for (const name of names.split(/\s+/)) {
    fc.assert(
      fc.property(
        folders,
        fc.mixedCase(fc.constant(name)),
        (above, spelt) => !!protectedAs([...above, spelt].join("/")),
      ),
      { seed: 6, numRuns: 10 },
    );
  }
  for (const path of ["db/1.sql", "scripts/all.sh"]) expect(protectedAs(path)).not.toBeNull();
});

test("ordinary files are not protected", () => {
  const paths = `src/lock.ts src/package.ts src/environment.ts src/github/api.ts src/hooks/use-ship.ts src/config.json
    src/billing-view.ts lib/db/1.sql test/run.js docs/setup.md src/größe.py app/[id]/page.tsx`;
  expect(paths.split(/\s+/).filter(protectedAs)).toEqual([]);
});

test("rule 5: a patch must add or change a test; removing or moving one is not enough", async () => {
  const { weigh, patch } = await scales();
  const moved = { "test/zero.sh": null, "test/nought.sh": sums.files["test/zero.sh"] };
  for (const changes of [{}, { "test/zero.sh": null }, moved]) {
    expect((await weigh(patch({ ...sums.fix, ...changes }))).refusal?.outcome).toBe("no-test");
  }
});

test("what is no patch for this base is a bad patch", async () => {
  const { weigh, patch } = await scales();
  const good = patch({ ...sums.test, ...sums.fix });
  const escaping = ["../out.sh", ".git/hooks/pre-push"].map((path) => good.replaceAll("test/add.sh", path));
  for (const bad of [
    "",
    "hello",
    good.replace("-add", "-sub"),
    good.slice(0, -30),
    good + " ".repeat(5e6),
    ...escaping,
  ]) {
    expect(await weigh(bad)).toMatchObject({ refusal: { outcome: "bad-patch" }, tree: null });
  }
});

test("a patch means the same after an editor gave it CRLF or a byte order mark, and a project's own CRLF stays", async () => {
  const { weigh, patch, repository } = await scales({ "src/dos.txt": "a\r\nb\r\n" });
  for (const changes of [sums.fix, { "src/dos.txt": "a\r\nc\r\n" }]) {
    const good = patch({ ...sums.test, ...changes });
    const { tree } = await weigh(good);
    expect(await repository.files(tree ?? "", Object.keys(changes))).toMatchObject([
      { text: Object.values(changes)[0] },
    ]);
    for (const saved of [`\ufeff${good}`, good.replaceAll("\n", "\r\n"), good.trimEnd()]) {
      expect((await weigh(saved)).tree).toBe(tree);
    }
  }
});
