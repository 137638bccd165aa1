import { expect, test } from "vitest";
import { startScript } from "../support/child.ts";

test("the log is JSON lines that hold no secret, request or stored text", async () => {
  const secrets = {
    GITHUB_TOKEN: "canary-token",
    GITHUB_APP_KEY: '-----BEGIN-----\ncanary"key\n-----END-----',
    DATABASE_URL: "postgres://bot:canary-password@127.0.0.1/db",
  };
  const output = await startScript(
    `const { createLog } = await import("./dist/src/platform/log.js");
    const { DrizzleQueryError } = await import("drizzle-orm");
    const log = createLog({ logLevel: "info" }, input);
    log.debug("unseen");
    log.child({ deep: [input] }).info("canary-password and %s", btoa("x-access-token:canary-token"));
    const failed = new Error("push failed", { cause: new Error(input.GITHUB_TOKEN) });
    log.error({ err: Object.assign(failed, { status: 502, request: "canary-request" }) }, "push");
    log.error({ err: new DrizzleQueryError("insert", ["canary-post"], new Error("disk full")) }, "store");`,
    secrets,
  ).output();
  expect(output).not.toContain("canary");
  expect(
    output
      .trim()
      .split("\n")
      .map((line) => JSON.parse(line)),
  ).toMatchObject([
    { level: "info", msg: "[secret] and [secret]" },
    { level: "error", err: { message: "push failed: [secret]", status: 502 } },
    { level: "error", err: { message: "disk full" } },
  ]);
});
