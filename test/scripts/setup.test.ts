import { cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { execa, execaSync } from "execa";
import { expect, test } from "vitest";
import { packagePath } from "../../src/platform/package-path.ts";
import { scratchDir } from "../support/stores.ts";

/** A checkout on a Linux machine whose PATH has only the given programs. Each of them records its call. */
async function machine(user: "root" | "player", programs: Record<string, string>) {
  const root = await scratchDir();
  const write = (path: string, text: string) => {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text, { mode: 0o755 });
  };
  const recording = (name: string, body: string) => `#!/bin/sh\necho ${name} "$@" >>calls\n${body}\n`;
  cpSync(packagePath("scripts"), join(root, "scripts"), { recursive: true });
  write("calls", "");
  write("package-lock.json", JSON.stringify({ packages: { "node_modules/a": { version: "2.0.0" } } }));
  write("node_modules/.package-lock.json", "{}");
  write("node_modules/a/package.json", '{ "version": "2.0.0" }');
  write("node_modules/.bin/tsc", recording("tsc", "echo built"));
  write("bin/id", `#!/bin/sh\necho ${user === "root" ? 0 : 1000}`);
  write("bin/uname", "#!/bin/sh\necho Linux");
  for (const [name, body] of Object.entries(programs)) write(`bin/${name}`, recording(name, body));
  for (const name of ["bash", "dirname", "env", "xargs", "echo"]) {
    symlinkSync(execaSync("bash", ["-c", `type -P ${name}`]).stdout, join(root, "bin", name));
  }
  symlinkSync(process.execPath, join(root, "bin/node"));
  const setup = async (...args: string[]) => {
    const options = { cwd: root, env: { PATH: join(root, "bin") }, extendEnv: false, reject: false, input: "y\n" };
    const { exitCode, stdout, stderr } = await execa("bash", ["scripts/setup.sh", ...args], options);
    return { exitCode, stdout, stderr, calls: readFileSync(join(root, "calls"), "utf8") };
  };
  return { setup, write };
}
const ready = { bwrap: "", npm: "", "apt-get": "" };

test("a ready checkout installs nothing and keeps stdout clear, and a stale package is installed again", async () => {
  const { setup, write } = await machine("player", ready);
  const first = await setup();
  expect(first).toMatchObject({ exitCode: 0, stdout: "", calls: expect.stringContaining("tsc") });
  expect(first.calls).not.toMatch(/npm|apt-get/);
  write("node_modules/a/package.json", '{ "version": "1.0.0" }');
  expect((await setup()).calls).toContain("npm ci");
});

test.for([
  ["apt-get", "apt-get install -y --no-install-recommends bubblewrap"],
  ["dnf", "dnf install -y bubblewrap"],
] as const)("root installs what is missing with %s, unasked", async ([manager, command]) => {
  const { setup } = await machine("root", { [manager]: "" });
  expect(await setup()).toMatchObject({ exitCode: 0, calls: expect.stringContaining(`${command}\n`) });
});

test("without a terminal, sudo is printed and never run", async () => {
  const { setup } = await machine("player", { "apt-get": "", sudo: "" });
  const { exitCode, stderr, calls } = await setup();
  expect([exitCode, calls]).toEqual([1, ""]);
  expect(stderr).toMatch(/Run this, then try again: sudo apt-get update.* bubblewrap$/);
});

test("a bubblewrap that cannot run is explained", async () => {
  const { setup } = await machine("player", { ...ready, bwrap: "echo uid map: Permission denied >&2; exit 1" });
  expect((await setup()).stderr).toMatch(/cannot make a sandbox.*Permission denied\n.*user namespaces/);
});

test("macOS is told where to go, before anything is installed", async () => {
  const { setup } = await machine("root", { ...ready, uname: "echo Darwin" });
  const { exitCode, stderr, calls } = await setup();
  expect([exitCode, calls]).toEqual([1, "uname -s\n"]);
  expect(stderr).toMatch(/macOS and Windows are not supported.*Linux virtual machine, or the container/);
});
