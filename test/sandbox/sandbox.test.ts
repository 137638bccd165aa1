import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { parseSettings } from "../../src/config/load.ts";
import { packagePath } from "../../src/platform/package-path.ts";
import { Folders } from "../../src/proof/folders.ts";
import { mountArguments } from "../../src/sandbox/mounts.ts";
import { sandboxSpec } from "../../src/sandbox/policy.ts";
import { openSandbox, type RunOptions, runConfined, SandboxUnavailable } from "../../src/sandbox/sandbox.ts";
import { scratch, write } from "../support/repos.ts";

/** An empty sandbox for a bot whose settings are in <root>/bot. */
async function confined(sandboxSettings: object = {}, root = scratch()) {
  const settings = parseSettings(
    JSON.stringify({ dataDir: "../data", sandbox: sandboxSettings }),
    `${root}/bot/b.yaml`,
  );
  const spec = sandboxSpec(settings, await new Folders(settings.dataDir).create());
  const sandbox = await openSandbox(spec);
  onTestFinished(() => sandbox.close());
  const run = (command: string, o: Partial<RunOptions> = {}) => sandbox.run(command, { timeoutMs: 60_000, ...o });
  return { spec, sandbox, run };
}

function commandLines() {
  return readdirSync("/proc").flatMap((pid) => {
    try {
      return readFileSync(`/proc/${pid}/cmdline`, "utf8");
    } catch {
      return [];
    }
  });
}

/** A command that leaves a detached process, and a way to see from the host whether that lives. */
function lingerer() {
  const name = randomUUID();
  const alive = () => commandLines().some((line) => line.startsWith(name));
  const until = (wanted: boolean) => vi.waitFor(() => expect(alive()).toBe(wanted), { timeout: 30_000 });
  return { start: `setsid bash -c 'trap "" TERM HUP; exec -a ${name} sleep 600' >/dev/null 2>&1 &`, until };
}

test("commands start in the checkout, take input, and keep files but not state", async () => {
  const { run } = await confined();
  const first = await run("cat >a; cp a /tmp/b; cp a ~/c; cd /; echo out; echo err >/dev/stderr; exit 3", {
    stdin: "é",
  });
  expect(first).toEqual({ exitCode: 3, output: "out\nerr\n", timedOut: false });
  expect((await run("cat a /tmp/b ~/c")).output).toBe("ééé");
  expect((await run(`: ${"x".repeat(140_000)}; echo long`, { stdin: "unread".repeat(1e5) })).output).toBe("long\n");
  expect((await run("echo a\0b")).exitCode).toBe(2);
});

test("rule 18: the environment holds the owner's variables and none of the bot's", async () => {
  vi.stubEnv("GITHUB_TOKEN", "canary-token");
  onTestFinished(() => void vi.unstubAllEnvs());
  const { run } = await confined({ env: { GAME_MODE: "test" } });
  const { output } = await run("env; cat /proc/[0-9]*/environ");
  expect(output).toContain("GAME_MODE=test");
  expect(output).not.toContain("canary");
});

test("rule 18: the bot's files, other jobs and the home folder stay hidden under a readable folder", async () => {
  const root = scratch();
  write(root, {
    "tools/tool.txt": "tool\n",
    "bot/.env": "canary",
    "bot/notes": "canary",
    "data/db/rows": "canary",
    "home/.netrc": "canary",
    "home/.sdk/sdk.txt": "sdk\n",
  });
  const alias = join(scratch(), "alias");
  symlinkSync(root, alias);
  vi.stubEnv("HOME", join(root, "home"));
  onTestFinished(() => void vi.unstubAllEnvs());
  const other = await confined({}, root);
  await other.run("echo canary >other-job");
  const { run } = await confined({ read: [root, alias, "~/.sdk", packagePath()] }, root);

  expect((await run(`grep -rh . ${root} | sort; grep -rh . ${alias}/`)).output).toBe("sdk\ntool\ntool\n");
  expect((await run(`cat ${packagePath("package.json")}`)).exitCode).toBe(1);
  expect((await other.run(`cat ${root}/tools/tool.txt`)).exitCode).toBe(1);
  expect((await run("test -r /etc/passwd && ! head -c0 /etc/shadow")).exitCode).toBe(0);
});

test("rule 18: nothing outside the checkout can be written, even by way of a planted link", async () => {
  const [tools, outside] = [scratch(), scratch()];
  write(tools, { "deep/er/tool.txt": "tool" });
  const { run } = await confined({ read: [`${tools}/deep/er`] });
  const { output } = await run(`for d in ${tools} ${tools}/deep/er / /dev /usr /etc; do test -w $d && echo $d; done`);
  expect(output).toBe("");
  await run(`mv ${tools} /tmp/moved; ln -sfn /oldroot${outside} ${tools}; echo x >${outside}/x`);
  expect((await run(`cat ${tools}/deep/er/tool.txt`)).output).toBe("tool");
  expect(readdirSync(outside)).toEqual([]);
});

test("rule 18: the host's ports and sockets are out of reach, and the sandbox's own loopback works", async () => {
  const tools = scratch();
  const { run } = await confined({ read: [tools] });
  const tcp = createServer().listen(0, "127.0.0.1");
  const servers = [tcp, createServer().listen(join(tools, "service.sock"))];
  onTestFinished(() => servers.forEach((server) => void server.close()));
  await Promise.all(servers.map((server) => once(server, "listening")));
  const { port } = tcp.address() as AddressInfo;
  const { output } = await run("node -", {
    stdin: `const net = require("net");
      const reach = (...to) => new Promise((done) => net.connect(...to, () => done("yes")).on("error", () => done("no")));
      net.createServer().listen("/tmp/own.sock");
      net.createServer().listen(1104, "127.0.0.1", async () => {
        console.log(await reach(${port}, "127.0.0.1"), await reach("${tools}/service.sock"),
          await reach(1104, "127.0.0.1"), await reach("/tmp/own.sock"));
        process.exit();
      });`,
  });
  expect(output).toBe("no no yes yes\n");
});

test("other programs' sockets can come and go while a sandbox is being laid out", async () => {
  const { spec } = await confined();
  const churn = `const again = () => { const s = net.createServer().listen("a.sock", () => s.close(again)) }; again(); console.log()`;
  const program = spawn(process.execPath, ["-e", churn.replace("a.sock", join(scratch(), "a.sock"))]);
  onTestFinished(() => void program.kill());
  await once(program.stdout, "data");
  const first = mountArguments(spec);
  for (let n = 0; n < 3000; n++) expect(mountArguments(spec)).toEqual(first);
});

test("rule 18: a gigabyte of output keeps only its ends", async () => {
  const { run } = await confined();
  const ran = await run("echo first; head -c 1G /dev/zero; echo last", { maxOutput: 12, timeoutMs: 150_000 });
  expect(ran.output).toBe("first\n\n[… the middle of the output is cut …]\n\0last\n");
  expect((await run("printf 123456789012", { maxOutput: 12 })).output).toBe("123456789012");
});

test("rule 18: processes, memory and file size are limited, but reserved address space is not", async () => {
  const { run } = await confined({ processes: 20, memoryMB: 100, fileMB: 1 });
  expect(await run("for i in {1..40}; do sleep 600 & done; wait")).toMatchObject({
    exitCode: 137,
    output: expect.stringContaining("more than 20 processes"),
  });
  expect((await run("node -e 'b = Buffer.alloc(2e8, 1); setInterval(() => b, 99)'")).output).toContain(
    "100 MB of memory",
  );
  expect((await run("node -e 'new WebAssembly.Memory({ initial: 30000 }); setTimeout(() => {}, 200)'")).exitCode).toBe(
    0,
  );
  expect((await run("ulimit -f unlimited; head -c 2M /dev/zero >big; wc -c <big")).output).toMatch(/\n1048576\n$/);
});

test("rule 18: a timeout ends a command, and tells what it printed", async () => {
  const { run } = await confined();
  expect(await run("echo begun; trap '' TERM; sleep 600", { timeoutMs: 1500 })).toEqual({
    exitCode: 124,
    output: "begun\n\n[Stopped: it ran for more than 1.5 s.]",
    timedOut: true,
  });
});

test.each(["its end", "an abort", "close"])("rule 18: no process of a command survives %s", async (ending) => {
  const { run, sandbox, spec } = await confined();
  const { start, until } = lingerer();
  const controller = new AbortController();
  const ran = run(`${start} until test -e go; do sleep 0.02; done`, { signal: controller.signal }).then(
    () => "ended",
    (error) => error.message,
  );
  await until(true);
  if (ending === "its end") write(join(spec.dir, "project"), { go: "" });
  if (ending === "an abort") controller.abort(new Error("aborted"));
  if (ending === "close") await sandbox.close();
  expect(await ran).toBe({ "its end": "ended", "an abort": "aborted", close: "The sandbox is closed." }[ending]);
  await until(false);
});

test("rule 18: a command that is aborted while its sandbox starts still ends, and leaves no process", async () => {
  const { spec, sandbox } = await confined();
  await sandbox.close();
  for (let n = 0; n < 200; n++) {
    const signal = AbortSignal.timeout(n % 12);
    await expect(runConfined(spec, "sleep 600", { timeoutMs: 60_000, signal })).rejects.toThrow("aborted");
  }
  await vi.waitFor(() => expect(commandLines().filter((line) => line.includes(spec.dir))).toEqual([]), 30_000);
});

test("rule 18: no process survives kill -9 of the worker", async () => {
  const { spec } = await confined();
  const { start, until } = lingerer();
  const script = `const { openSandbox } = await import(process.argv[1]);
    await (await openSandbox(JSON.parse(process.argv[2]))).run(process.argv[3], { timeoutMs: 600000 })`;
  const args = [packagePath("dist/src/sandbox/sandbox.js"), JSON.stringify(spec), `${start} sleep 600`];
  const worker = spawn(process.execPath, ["--input-type=module", "-e", script, ...args]);
  await until(true);
  worker.kill("SIGKILL");
  await until(false);
});

test("rule 18: without bubblewrap nothing runs, and the error gives the remedy", async () => {
  const { spec } = await confined();
  const tools = scratch();
  for (const name of ["dd", "tail"])
    symlinkSync(["/usr/bin", "/bin"].map((d) => join(d, name)).find(existsSync) ?? "", join(tools, name));
  const opening = openSandbox({ ...spec, hostPath: tools });
  await expect(opening).rejects.toBeInstanceOf(SandboxUnavailable);
  await expect(opening).rejects.toThrow(/bwrap: not found.*apt install bubblewrap/);
});

test.each([
  ["/", "cannot hold"],
  ["../data/db", "cannot hold"],
  ["../nowhere", "does not exist"],
])("sandbox.read refuses %s", async (path, complaint) => {
  const root = scratch();
  write(root, { "data/db/rows": "" });
  await expect(confined({ read: [path] }, root)).rejects.toThrow(complaint);
});
