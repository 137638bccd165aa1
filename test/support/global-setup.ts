import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { TestProject } from "vitest/node";
import { startPostgres } from "./postgres-server.ts";

declare module "vitest" {
  interface ProvidedContext {
    postgres: string;
    scratch: string;
  }
}

export default async function setup(project: TestProject) {
  const server = await startPostgres();
  const scratch = mkdtempSync(join(tmpdir(), "bugbot-test-"));
  project.provide("postgres", server.url);
  project.provide("scratch", scratch);
  return async () => {
    await server.close();
    rmSync(scratch, { recursive: true, force: true, maxRetries: 3 });
  };
}
