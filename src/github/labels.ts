import { type Api, pageSize } from "./api.ts";
import { comment } from "./comments.ts";
import { unlessRefused } from "./errors.ts";

const ownLabels = [
  { name: "claude-fix", color: "1f883d", description: "bugbot may fix this" },
  { name: "human-review-required", color: "d1242f", description: "For people only; bugbot leaves it alone" },
  { name: "needs-devteam", color: "bf8700", description: "Waits for a decision by the team" },
  { name: "safety:review-needed", color: "8250df", description: "A risky change; review it with extra care" },
];

export function labelNames(labels: (string | { name?: string })[]): string[] {
  return labels.map((label) => (typeof label === "string" ? label : (label.name ?? "")).toLowerCase());
}

export async function missingLabels({ octokit, where }: Api): Promise<typeof ownLabels> {
  const present = labelNames(
    await octokit.paginate(octokit.issues.listLabelsForRepo, { ...where, per_page: pageSize }),
  );
  return ownLabels.filter(({ name }) => !present.includes(name));
}

export async function ensureLabels(api: Api): Promise<void> {
  const { octokit, where } = api;
  for (const label of await missingLabels(api)) {
    // 422: someone else made it meanwhile.
    await unlessRefused(octokit.issues.createLabel({ ...where, ...label }), [422], null);
  }
}

export async function setLabel(api: Api, number: number, label: string, on: boolean): Promise<void> {
  const item = { ...api.where, issue_number: number };
  if (on) await api.octokit.issues.addLabels({ ...item, labels: [label] });
  else await unlessRefused(api.octokit.issues.removeLabel({ ...item, name: label }), [404], null);
}

/**
 * Adds what is missing and returns the item's labels. Without push access GitHub drops labels silently, or refuses
 * them; one may be a warning, so it then goes in a comment.
 */
export async function completeLabels(
  api: Api,
  item: { number: number; labels: string[] },
  wanted: string[],
): Promise<string[]> {
  const labels = labelNames(wanted).filter((name) => !item.labels.includes(name));
  if (labels.length === 0) return item.labels;
  const adding = api.octokit.issues.addLabels({ ...api.where, issue_number: item.number, labels });
  const added = await unlessRefused(adding, [403], null);
  if (added) return labelNames(added.data);
  await comment(api, item.number, {
    marker: `labels:${labels.join(",")}`,
    body: `I may not set labels here. Please add: ${labels.map((name) => `\`${name}\``).join(", ")}.`,
  });
  return item.labels;
}
