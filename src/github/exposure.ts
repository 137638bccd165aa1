import { type Push, skipped, startedBy } from "./triggers.ts";
import { type Job, readWorkflow, type Workflow } from "./workflow.ts";

/** The files that `exposure` needs: Actions workflows, and the settings of other services that build each branch. */
export const ciFiles: string[] = [
  ".github/workflows/*.{yml,yaml}",
  ".{circleci,buildkite,semaphore,woodpecker,azure-pipelines}/**/*.{yml,yaml}",
  ".teamcity/settings.kts",
  ".{travis,drone,cirrus,woodpecker,gitlab-ci,appveyor}.{yml,yaml}",
  "{azure-pipelines,appveyor,bitrise,buildkite,codemagic,cloudbuild,buildspec,amplify}.{yml,yaml}",
  "**/Jenkinsfile",
  "netlify.toml",
  "vercel.json",
];

const hostedRunner = /^(ubuntu|windows|macos)-(latest|slim|\d[\d.]*)(-(arm|intel|large|xlarge))?$/i;

/**
 * Rule 11: why a push of this branch, or a draft from it, would run code with secrets or write permissions.
 * Empty means safe. What cannot be read or worked out counts as exposed.
 */
export function exposure(
  o: Push & { workflows: { path: string; text: string }[]; defaultWrites: boolean | null },
): string[] {
  const reasons: string[] = [];
  const workflows: Workflow[] = [];
  for (const file of o.workflows) {
    if (!file.path.startsWith(".github/workflows/")) {
      if (!o.fork) reasons.push(`${file.path} sets up another build service, whose secrets I cannot see.`);
      continue;
    }
    const workflow = readWorkflow(file);
    if (workflow) workflows.push(workflow);
    else reasons.push(`${file.path} cannot be read as a workflow.`);
  }

  for (const [workflow, events] of startedBy(workflows, o)) {
    for (const [id, job] of Object.entries(workflow.jobs)) {
      const running = events.filter((event) => !skipped(job.if, event, o.branch));
      if (running.length === 0) continue;
      // A fork's pull_request run gets no secrets and a read-only token. The other events keep both.
      const trusted = !o.fork || (running.some((event) => event !== "pull_request") && mayFetchCode(job));
      const found = dangers(job, workflow, { workflows, trusted, defaultWrites: o.defaultWrites, callers: [] });
      if (found.length > 0) reasons.push(`${workflow.path}: job "${id}" ${[...new Set(found)].join(" and ")}.`);
    }
  }
  return reasons;
}

interface Scope {
  workflows: Workflow[];
  trusted: boolean;
  defaultWrites: boolean | null;
  callers: Workflow[];
}

function dangers(job: Job, workflow: Workflow, scope: Scope): string[] {
  const found = scope.trusted ? powers(job, workflow, scope.defaultWrites) : [];
  if (!job.uses) return onHostedRunner(job) ? found : [...found, "may run on a self-hosted runner"];

  const callers = [...scope.callers, workflow];
  const called = scope.workflows.find(({ path }) => `./${path}` === job.uses);
  if (!called || callers.includes(called)) return [...found, "calls a workflow that I cannot read"];
  // A called workflow's token is at most its caller's, which was judged above.
  const inner = { ...scope, defaultWrites: false, callers };
  return [...found, ...Object.values(called.jobs).flatMap((each) => dangers(each, called, inner))];
}

function powers(job: Job, workflow: Workflow, defaultWrites: boolean | null): string[] {
  const found: string[] = [];
  if (job.secrets === "inherit" || texts([job, workflow.env]).some(readsSecret)) found.push("uses secrets");
  if (job.environment) found.push("runs in a deployment environment");
  const permissions = job.permissions ?? workflow.permissions;
  if (permissions === undefined) {
    if (defaultWrites !== false) found.push("may get write permissions by default (set `permissions: contents: read`)");
  } else if (texts(permissions).some((level) => !["read", "read-all", "none"].includes(level))) {
    found.push("has write permissions");
  }
  return found;
}

function texts(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(texts) : [];
}

/** Any use of the `secrets` context, whole or indexed. The job's own token is judged by its permissions. */
function readsSecret(text: string): boolean {
  const expressions = text.match(/\$\{\{(?:'[^']*'|[^'])*?\}\}/g) ?? [];
  const ownToken = /secrets\s*(\.\s*GITHUB_TOKEN(?![\w-])|\[\s*'GITHUB_TOKEN'\s*\])/gi;
  return expressions.some((expression) => /\bsecrets\b/i.test(expression.replace(ownToken, "")));
}

function onHostedRunner(job: Job): boolean {
  const labels = texts(job["runs-on"]).flatMap((label) => {
    const key = /^\$\{\{\s*matrix\.([\w-]+)\s*\}\}$/.exec(label)?.[1];
    if (!key) return [label];
    const matrix = Object(Object(job.strategy).matrix);
    const included = [matrix.include ?? []].flat().map((row) => (typeof row === "string" ? row : Object(row)[key]));
    const values = texts([matrix[key], included]);
    return values.length > 0 ? values : [label];
  });
  return labels.length > 0 && labels.every((label) => hostedRunner.test(label));
}

/** A job made only of GitHub's own labelling and greeting actions never sees the fork's code. Any other might. */
function mayFetchCode(job: Job): boolean {
  const harmless = /^actions\/(labeler|first-interaction|add-to-project)@/;
  return !Array.isArray(job.steps) || !job.steps.every((step) => harmless.test(String(Object(step).uses)));
}
