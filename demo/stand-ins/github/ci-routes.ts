import type { Reply } from "../http.ts";
import { Refusal } from "./records.ts";
import { type Asked, ok, paged, type Route } from "./route.ts";
import type { Site } from "./site.ts";

/** A run and its one job share an id. */
interface Run {
  id: number;
  workflow: number;
  sha: string;
  name: string;
  conclusion: string | null;
  log?: string;
}

export const logPath = /^\/signed-logs\/(\d+)$/;

function runsOf(site: Site): Run[] {
  return [...site.ci].flatMap(([sha, { runs = [], firstId }]) =>
    runs.map((run, index) => ({ ...run, sha, id: firstId + index, workflow: index + 1 })),
  );
}

function runById(site: Site, id: string): Run {
  const run = runsOf(site).find((each) => each.id === Number(id));
  if (!run) throw new Refusal(404, "Not Found");
  return run;
}

function progress({ name, conclusion }: Pick<Run, "name" | "conclusion">): object {
  return { name, conclusion, status: conclusion === null ? "in_progress" : "completed" };
}

function combinedStatus(asked: Asked): Reply {
  const all = asked.site.ci.get(asked.first)?.statuses ?? [];
  const failed = all.some(({ state }) => state === "failure" || state === "error");
  const pending = all.length === 0 || all.some(({ state }) => state === "pending");
  const state = failed ? "failure" : pending ? "pending" : "success";
  return paged(asked, all, (statuses) => ({ state, total_count: all.length, statuses, url: asked.call.url.href }));
}

function checkRuns(asked: Asked): Reply {
  const { checks = [], runs = [] } = asked.site.ci.get(asked.first) ?? {};
  // A workflow that cannot start has no jobs, and so no check runs.
  const all: typeof checks = [...checks, ...runs.filter(({ conclusion }) => conclusion !== "startup_failure")];
  return paged(asked, all, (page) => ({
    total_count: all.length,
    check_runs: page.map((check) => ({ ...progress(check), output: { summary: check.summary ?? null } })),
  }));
}

function listRuns(asked: Asked): Reply {
  const sha = asked.call.url.searchParams.get("head_sha");
  const all = runsOf(asked.site).filter((run) => !sha || run.sha === sha);
  return paged(asked, all.reverse(), (page) => ({
    total_count: all.length,
    workflow_runs: page.map((run) => ({
      ...progress(run),
      id: run.id,
      workflow_id: run.workflow,
      head_sha: run.sha,
      event: "pull_request",
      path: `.github/workflows/${run.workflow}.yml`,
    })),
  }));
}

function listJobs({ site, first }: Asked): Reply {
  const run = runById(site, first);
  return ok({ total_count: 1, jobs: [{ ...progress(run), id: run.id }] });
}

function linkToLog({ site, first }: Asked): Reply {
  if (runById(site, first).log === undefined) throw new Refusal(410, "The logs have expired");
  return { status: 302, headers: { location: `${site.url}/signed-logs/${first}` } };
}

export function serveLog(site: Site, id: string): Reply {
  const body = runById(site, id).log?.replace(/^/gm, "2027-01-01T00:00:00.0000000Z ");
  return { status: 200, body, headers: { "content-type": "text/plain" } };
}

export const ciRoutes: Route[] = [
  ["GET", /^\/commits\/(\w+)\/status$/, "statuses", combinedStatus],
  ["GET", /^\/commits\/(\w+)\/check-runs$/, "checks", checkRuns],
  ["GET", /^\/actions\/runs$/, "actions", listRuns],
  ["GET", /^\/actions\/runs\/(\d+)\/jobs$/, "actions", listJobs],
  ["GET", /^\/actions\/jobs\/(\d+)\/logs$/, "actions", linkToLog],
];
