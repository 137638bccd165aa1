import { type Api, pageSize } from "./api.ts";
import { unlessRefused } from "./errors.ts";

export type MergePower = "blocked" | "possible" | "unknown";

/** Any token that can push can also merge. Only the repository's own rules take that away. */
export async function canMerge(api: Api, branch: string): Promise<MergePower> {
  const { octokit, where, settings } = api;
  // What GitHub says here about an App's installation is not reliable.
  if (!settings.appId && (await octokit.repos.get({ ...where })).data.permissions?.push === false) return "blocked";

  // Refused on plans and servers that have no rulesets.
  const listing = octokit.paginate(octokit.repos.getBranchRules, { ...where, branch, per_page: pageSize });
  let unsure = false;
  for (const rule of await unlessRefused(listing, [403, 404], [])) {
    const review = rule.type === "pull_request" ? rule.parameters : undefined;
    // Without one of these, the bot could push again after an approval and then merge.
    const lasts = review?.dismiss_stale_reviews_on_push || review?.require_last_push_approval;
    const stops = rule.type === "update" || (lasts && (review?.required_approving_review_count ?? 0) > 0);
    if (!stops || !rule.ruleset_id) continue;
    const asking = octokit.repos.getRepoRuleset({ ...where, ruleset_id: rule.ruleset_id });
    const bypass = (await unlessRefused(asking, [403, 404], null))?.data.current_user_can_bypass;
    if (bypass === "never") return "blocked";
    unsure ||= bypass === undefined;
  }
  // The terms of classic protection are shown only to administrators.
  const { data } = await octokit.repos.getBranch({ ...where, branch });
  return unsure || data.protection?.enabled ? "unknown" : "possible";
}

/** Null without the Administration permission, which the bot should not have. */
export async function defaultWorkflowWrites({ octokit, where }: Api): Promise<boolean | null> {
  const asking = octokit.actions.getGithubActionsDefaultWorkflowPermissionsRepository({ ...where });
  const answer = await unlessRefused(asking, [403, 404], null);
  return answer && answer.data.default_workflow_permissions !== "read";
}
