import { clip } from "../platform/text.ts";
import { type Api, pageSize } from "./api.ts";
import { GitHubDown, unlessRefused } from "./errors.ts";

export interface Ci {
  /** "none": nothing has given a verdict. CI may not have started, may skip drafts, or was cancelled. */
  state: "green" | "red" | "pending" | "none";
  failing: string[];
}

/** One commit status, check run or Actions run. A null result means that it is still going. */
interface Report {
  name: string;
  result: string | null;
  summary: string;
}

const logLimit = 8000;
const loggedJobs = 3;

function failed(result: string | null): boolean {
  return ["failure", "error", "timed_out", "startup_failure"].includes(result ?? "");
}

export async function ci(api: Api, sha: string): Promise<Ci> {
  const all = await reports(api, sha);
  const failing = [...new Set(all.filter(({ result }) => failed(result)).map(({ name }) => name))];
  if (failing.length > 0) return { state: "red", failing };
  const results = all.map(({ result }) => result).filter((result) => result !== "skipped");
  if (results.some((result) => result === null || result === "action_required")) return { state: "pending", failing };
  const passed = results.length > 0 && results.every((result) => result === "success" || result === "neutral");
  return { state: passed ? "green" : "none", failing };
}

/** What failed, then the end of the first few failed jobs' logs. Untrusted text. */
export async function ciLog(api: Api, sha: string): Promise<string> {
  const { octokit, where } = api;
  const parts = (await reports(api, sha))
    .filter(({ result }) => failed(result))
    .map(({ name, result, summary }) => `${name}: ${result}. ${summary}`.trim());
  const runs = await unlessRefused(actionsRuns(api, sha), [403, 404], []);
  let room = loggedJobs;
  for (const run of runs.filter(({ result }) => failed(result))) {
    const query = { ...where, run_id: run.id, per_page: pageSize };
    const jobs = await octokit.paginate(octokit.actions.listJobsForWorkflowRun, query);
    for (const job of jobs.filter(({ conclusion }) => failed(conclusion)).slice(0, room)) {
      room--;
      const log = await unlessRefused(logTail(api, job.id), [403, 404, 410], "(The log is not available.)");
      parts.push(`Log of ${run.name} / ${job.name}:\n${log}`);
    }
  }
  return clip(parts.join("\n\n"), logLimit * (loggedJobs + 1));
}

async function reports(api: Api, sha: string): Promise<Report[]> {
  const found = await statuses(api, sha);
  const checks = await unlessRefused(checkRuns(api, sha), [403], null);
  // A fine-grained token can never read check runs. Actions runs are the part of them that it can.
  if (!checks) return [...found, ...(await actionsRuns(api, sha))];
  // A workflow that could not start has no jobs, and so no check runs.
  const runs = await unlessRefused(actionsRuns(api, sha), [403, 404], []);
  return [...found, ...checks, ...runs.filter(({ result }) => result === "startup_failure")];
}

async function statuses(api: Api, ref: string): Promise<Report[]> {
  const query = { ...api.where, ref, per_page: pageSize };
  const { data } = await api.octokit.repos.getCombinedStatusForRef(query);
  const listed = data.statuses.map(({ context, state, description }) => ({ context, state, description }));
  // The combined state stands in for those past the first page.
  if (data.total_count > listed.length) listed.push({ context: "commit statuses", state: data.state, description: "" });
  return listed.map(({ context, state, description }) => ({
    name: context,
    result: state === "pending" ? null : state,
    summary: description ?? "",
  }));
}

async function checkRuns({ octokit, where }: Api, ref: string): Promise<Report[]> {
  const runs = await octokit.paginate(octokit.checks.listForRef, { ...where, ref, per_page: pageSize });
  return runs.map(({ name, conclusion, output }) => ({
    name,
    result: conclusion,
    summary: clip(output.summary ?? "", 1000),
  }));
}

async function actionsRuns({ octokit, where }: Api, sha: string): Promise<(Report & { id: number })[]> {
  const query = { ...where, head_sha: sha, per_page: pageSize };
  const runs = await octokit.paginate(octokit.actions.listWorkflowRunsForRepo, query);
  const latest = new Map(runs.sort((a, b) => a.id - b.id).map((run) => [`${run.workflow_id} ${run.event}`, run]));
  return [...latest.values()].map(({ id, name, path, conclusion }) => ({
    id,
    name: name ?? path,
    result: conclusion,
    summary: "",
  }));
}

/** A log can be huge, so it is streamed. fetch drops our token when it follows the link to another host. */
async function logTail({ octokit, where }: Api, job: number): Promise<string> {
  const request = { redirect: "follow", parseSuccessResponseBody: false } as const;
  const { data } = await octokit.actions.downloadJobLogsForWorkflowRun({ ...where, job_id: job, request });
  let tail = "";
  try {
    for await (const text of (data as ReadableStream).pipeThrough(new TextDecoderStream())) {
      tail = (tail + text).slice(-2 * logLimit);
    }
  } catch (cause) {
    throw new GitHubDown("The download of a CI log broke off.", { cause });
  }
  return tail
    .replace(/^\d{4}-\d\d-\d\dT[\d:.]+Z /gm, "")
    .slice(-logLimit)
    .toWellFormed();
}
