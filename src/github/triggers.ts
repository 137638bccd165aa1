import type { Trigger, Workflow } from "./workflow.ts";

export interface Push {
  branch: string;
  base: string;
  fork: boolean;
}

/** What the bot itself does to a pull request. Marking it ready and closing it are a person's acts. */
const botActivity = ["opened", "synchronize", "edited", "labeled", "unlabeled"];

/** The events by which the bot's push or draft starts each workflow. Path filters are taken to match. */
export function startedBy(workflows: Workflow[], push: Push): Map<Workflow, string[]> {
  const started = new Map<Workflow, string[]>();
  for (const workflow of workflows) {
    const events = Object.entries(workflow.on).filter(([event, trigger]) => fires(event, trigger, push));
    if (events.length > 0)
      started.set(
        workflow,
        events.map(([event]) => event),
      );
  }
  // A Map's iterator also visits what is added on the way, so chains are followed.
  for (const { name, path } of started.keys()) {
    for (const follower of workflows) {
      const trigger = follower.on.workflow_run;
      if (!trigger) continue;
      const named = (trigger.workflows ?? ["**"]).some(
        (wanted) =>
          [name, path].includes(wanted) || (matches(wanted.toLowerCase(), (name ?? path).toLowerCase()) ?? true),
      );
      // Further down a chain, the run that is followed belongs to the default branch.
      const chained = [...started].some(([each, events]) => each.path === path && events.includes("workflow_run"));
      const onBranch = passes(trigger, push.branch) || (chained && passes(trigger, push.base));
      if (named && onBranch) started.set(follower, [...new Set([...(started.get(follower) ?? []), "workflow_run"])]);
    }
  }
  return started;
}

function fires(event: string, trigger: Trigger, { branch, base, fork }: Push): boolean {
  switch (event) {
    case "push": {
      const tagsOnly = (trigger.tags ?? trigger["tags-ignore"]) && !(trigger.branches ?? trigger["branches-ignore"]);
      return !fork && !tagsOnly && passes(trigger, branch);
    }
    // A preview host deploys each new branch, and these two then run that branch's code.
    case "deployment":
    case "deployment_status":
    case "create":
      return !fork;
    case "pull_request":
    case "pull_request_target":
      return (trigger.types ?? botActivity).some((type) => botActivity.includes(type)) && passes(trigger, base);
    default:
      return false;
  }
}

function passes(trigger: Trigger, branch: string): boolean {
  const patterns = trigger.branches ?? [
    "**",
    ...(trigger["branches-ignore"] ?? []).map((pattern) =>
      pattern.startsWith("!") ? pattern.slice(1) : `!${pattern}`,
    ),
  ];
  // The last pattern that matches decides. One that cannot be read never keeps a branch out.
  const deciding = patterns.findLast((pattern) =>
    pattern.startsWith("!") ? matches(pattern.slice(1), branch) : (matches(pattern, branch) ?? true),
  );
  return deciding !== undefined && !deciding.startsWith("!");
}

const wildcards: Record<string, string> = { "**/": "(?:.*/)?", "**": ".*", "*": "[^/]*" };

/** Actions' patterns are not globs: `?`, `+` and `[]` act as in a regular expression. Null if it is not valid. */
function matches(pattern: string, name: string): boolean | null {
  const source = pattern.replace(/\\\W|\*\*\/?|[*.^$(){}|\\]/g, (token) =>
    token.length === 2 && token.startsWith("\\") ? token : (wildcards[token] ?? `\\${token}`),
  );
  try {
    return new RegExp(`^${source}$`).test(name);
  } catch {
    return null;
  }
}

/** True only for a job's `if` that plainly cannot hold: simple tests joined by `&&`, one of them false. */
export function skipped(condition: string | undefined, event: string, branch: string): boolean {
  // With any text outside the braces, even a line break, Actions sees a string, which is true.
  const expression = (condition ?? "").replace(/^\$\{\{(.*)\}\}$/s, "$1").toLowerCase();
  const terms = expression.split("&&").map((term) => term.trim());
  const simple = /^(?:[\w.!=\s-]|'[^']*')+$|^!?\w+\((?:[\w.,\s-]|'[^']*')*\)$/;
  if (!terms.every((term) => simple.test(term))) return false;

  const own = branch.toLowerCase();
  const known: Record<string, string | undefined> = {
    event_name: event,
    ...(event === "push" && { ref: `refs/heads/${own}`, ref_name: own, head_ref: "" }),
    ...(event === "pull_request" && { ref: "refs/pull/0/merge" }),
    ...(event.startsWith("pull_request") && { head_ref: own }),
  };
  return terms.some((term) => {
    const [, name = "", operator, text] = /^github\.(\w+)\s*([=!]=)\s*'([^']*)'$/.exec(term) ?? [];
    if (known[name] !== undefined) return (known[name] === text) !== (operator === "==");
    const [, not, subject = "", prefix = ""] =
      /^(!?)startswith\(\s*github\.(\w+)\s*,\s*'([^']*)'\s*\)$/.exec(term) ?? [];
    return known[subject]?.startsWith(prefix) === (not === "!");
  });
}
