import type { Reply } from "../http.ts";
import { Refusal } from "./records.ts";
import { type Asked, ok, paged, type Route, repositoryId } from "./route.ts";

const rulesetId = 9;

function about({ site, token }: Asked): Reply {
  // GitHub shows an installation as having no role, whatever it may do.
  const push = !token.login.endsWith("[bot]") && site.mayPush(token.login);
  const { name, defaultBranch } = site;
  return ok({
    id: repositoryId,
    full_name: name,
    default_branch: defaultBranch,
    private: site.private,
    permissions: { push },
  });
}

function permission({ site, first }: Asked): Reply {
  const role = site.roles.get(first) ?? (site.private ? "none" : "read");
  return ok({ permission: role === "maintain" ? "write" : role === "triage" ? "read" : role, role_name: role });
}

async function branch({ site, first }: Asked): Promise<Reply> {
  const sha = (await site.upstream.refs()).get(first);
  if (!sha) throw new Refusal(404, "Branch not found");
  const isDefault = first === site.defaultBranch;
  const enabled = isDefault && site.classicProtection;
  return ok({
    name: first,
    commit: { sha },
    protected: enabled || (isDefault && !!site.ruleset),
    protection: { enabled },
  });
}

function branchRules(asked: Asked): Reply {
  const { ruleset, defaultBranch } = asked.site;
  if (!ruleset || asked.first !== defaultBranch) return ok([]);
  const parameters = {
    required_approving_review_count: ruleset.approvals,
    dismiss_stale_reviews_on_push: ruleset.dismissStale ?? true,
    require_last_push_approval: false,
  };
  const rules = [{ type: "pull_request", parameters }, ...(ruleset.restrictUpdates ? [{ type: "update" }] : [])];
  return paged(asked, rules, (page) => page.map((rule) => ({ ...rule, ruleset_id: rulesetId })));
}

function ruleset({ site, token, first }: Asked): Reply {
  if (!site.ruleset || Number(first) !== rulesetId) throw new Refusal(404, "Not Found");
  return ok({
    id: rulesetId,
    current_user_can_bypass: site.ruleset.bypass?.includes(token.login) ? "always" : "never",
  });
}

function releases(asked: Asked): Reply {
  const { site, token } = asked;
  const visible = site.releases.filter(({ publishedAt }) => publishedAt || site.mayPush(token.login));
  return paged(asked, visible.reverse(), (page) =>
    page.map(({ id, tag, prerelease, publishedAt }) => ({
      id,
      tag_name: tag,
      prerelease,
      draft: !publishedAt,
      published_at: publishedAt,
    })),
  );
}

function workflowPermissions({ site }: Asked): Reply {
  return ok({ default_workflow_permissions: site.defaultWorkflowPermissions });
}

export const repositoryRoutes: Route[] = [
  ["GET", /^$/, "metadata", about],
  ["GET", /^\/collaborators\/([^/]+)\/permission$/, "metadata", permission],
  ["GET", /^\/branches\/(.+)$/, "contents", branch],
  ["GET", /^\/rules\/branches\/(.+)$/, "metadata", branchRules],
  ["GET", /^\/rulesets\/(\d+)$/, "metadata", ruleset],
  ["GET", /^\/releases$/, "contents", releases],
  ["GET", /^\/actions\/permissions\/workflow$/, "administration", workflowPermissions],
];
