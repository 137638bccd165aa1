import { spawn } from "node:child_process";
import { once } from "node:events";
import { onTestFinished, vi } from "vitest";
import { packagePath } from "../../src/platform/package-path.ts";

/** Runs a module's text in a process of its own, from the package's root, until the test ends. */
export function startScript(source: string, input: unknown) {
  const text = `const input = ${JSON.stringify(input)};\n${source}`;
  const child = spawn(process.execPath, ["--input-type=module", "--eval", text], {
    cwd: packagePath(),
    env: {},
    stdio: ["ignore", "pipe", "inherit"],
  });
  const closed = once(child, "close");
  let output = "";
  child.stdout.on("data", (data) => {
    output += data;
  });
  const kill = async () => {
    child.kill("SIGKILL");
    await closed;
  };
  onTestFinished(kill);
  return {
    kill,
    /** All that it printed, once it has ended. */
    output: () => closed.then(() => output),
    prints: (line: string) => vi.waitUntil(() => output.includes(line), { timeout: 60_000, interval: 20 }),
  };
}
