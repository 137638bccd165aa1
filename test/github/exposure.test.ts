import { expect, test } from "vitest";
import { ciFiles, exposure } from "../../src/github/exposure.ts";
import { pathMatcher } from "../../src/repository/globs.ts";

const expression = (text: string) => `"$\{{ ${text} }}"`;
const linux = "runs-on: ubuntu-latest";
const secret = `${linux}, env: { KEY: ${expression("secrets.KEY")} }`;
const flow = (on: string, job = secret, top = "") => `on: ${on}\n${top}\njobs:\n  work: { ${job} }\n`;
const plainCi = flow("pull_request", linux, "name: CI");
const matrix = (body: string) => flow("push", `runs-on: ${expression("matrix.os")}, strategy: { matrix: ${body} }`);
const reading = (text: string) => flow("push", `${linux}, steps: [{ run: ${expression(text)} }]`);
const when = (condition: string, on = "[push, pull_request]") => flow(on, `${secret}, if: "${condition}"`);
const calling = (extra = "") => flow("push", `uses: ./.github/workflows/1.yml${extra}`);

function reasons(texts: string | string[], o = {}) {
  const workflows = [texts].flat().map((text, n) => ({ path: `.github/workflows/${n}.yml`, text }));
  return exposure({ workflows, branch: "fix/dc-12", base: "main", fork: false, defaultWrites: false, ...o });
}

test.each<[string, string | string[], RegExp, object?]>([
  ["a push", flow("push"), /0.yml: job "work" uses secrets/],
  ["a list of events", flow("[release, pull_request]"), /secrets/],
  ["a new branch", flow("create"), /secrets/],
  ["pull_request_target", flow("pull_request_target"), /secrets/],
  ["a filter that names the base", flow("{ pull_request: { branches: [main] } }"), /secrets/],
  ["a filter that takes the branch back in", flow("{ push: { branches: ['!fix/**', 'fix/dc-[0-9]+'] } }"), /secrets/],
  ["an ignore list whose star stops at a slash", flow("{ push: { branches-ignore: ['*'] } }"), /secrets/],
  ["a filter that is not valid", flow("{ push: { branches: ['+['] } }"), /secrets/],
  ["tags beside branches", flow("{ push: { tags: ['v*'], branches: ['**'] } }"), /secrets/],
  ["a path filter", flow("{ push: { paths: ['src/**'] } }"), /secrets/],
  ["the bot's own label", flow("{ pull_request: { types: [labeled] } }"), /secrets/],
  ["a workflow that follows CI", [plainCi, flow("{ workflow_run: { workflows: [CI] } }")], /1.yml.*secrets/],
  [
    "a chain of followers",
    [
      flow("{ workflow_run: { workflows: [Next], branches: [main] } }"),
      flow("{ workflow_run: { workflows: [CI] } }", linux, "name: Next"),
      plainCi,
    ],
    /0.yml.*secrets/,
  ],
  ["all secrets as JSON", reading("toJSON(secrets)"), /secrets/],
  ["index syntax", reading("SECRETS['KEY']"), /secrets/],
  ["braces inside a string", reading("format('}}{0}', secrets.KEY)"), /secrets/],
  ["a secret named like the job's token", reading("secrets.GITHUB_TOKEN_ADMIN"), /secrets/],
  ["a secret for the whole workflow", flow("push", linux, `env: { KEY: ${expression("secrets.KEY")} }`), /secrets/],
  ["an environment", flow("push", `${linux}, environment: live`), /environment/],
  ["inherited secrets", [calling(", secrets: inherit"), flow("workflow_call", linux)], /secrets/],
  ["a called workflow's environment", [calling(), flow("workflow_call", `${linux}, environment: live`)], /environment/],
  ["a workflow kept elsewhere", flow("push", "uses: org/ci/.github/workflows/a.yml@v1"), /cannot read/],
  ["a workflow that calls itself", flow("push", "uses: ./.github/workflows/0.yml"), /cannot read/],
  ["write-all", flow("push", linux, "permissions: write-all"), /write permissions/],
  ["a job's id-token", flow("push", `${linux}, permissions: { id-token: write }`, "permissions: {}"), /write/],
  ["a default that writes", plainCi, /by default/, { defaultWrites: true }],
  ["an unknown default", plainCi, /by default/, { defaultWrites: null }],
  ["a self-hosted runner", flow("push", "runs-on: [self-hosted, ubuntu-latest]"), /self-hosted/],
  ["a runner group", flow("push", "runs-on: { group: office }"), /self-hosted/],
  ["a runner added to a matrix", matrix("{ os: [macos-14], include: [{ os: gpu }] }"), /self-hosted/],
  ["a computed matrix", matrix(expression("fromJSON(vars.M)")), /self-hosted/],
  ["a condition with a way round", when("github.ref == 'refs/heads/main' || true"), /secrets/],
  ["a negated condition", when("!(true && github.ref == 'refs/heads/main' && true)"), /secrets/],
  ["a condition that is really a string", when(`\${{ github.ref == 'refs/heads/main' }} `), /secrets/],
  ["a condition that stops only the draft", when("!startsWith(github.head_ref, 'fix/')"), /secrets/],
  ["a ref test on pull_request_target", when("github.ref == 'refs/heads/main'", "pull_request_target"), /secrets/],
  ["broken YAML", "on: [push", /cannot be read/],
  ["an alias that contains itself", "on: push\njobs: &a { work: { env: *a } }", /cannot be read/],
  ["a fork on a self-hosted runner", flow("pull_request", "runs-on: self-hosted"), /self-hosted/, { fork: true }],
  ["a fork under pull_request_target", flow("pull_request_target"), /secrets/, { fork: true }],
])("rule 11: exposed by %s", (_, texts, reason, options) => {
  expect(reasons(texts, options).join("\n")).toMatch(reason);
});

test.each<[string, string | string[], object?]>([
  ["no CI", []],
  ["read-only CI", flow("[push, pull_request]", linux, "permissions: { contents: read }"), { defaultWrites: null }],
  ["a job that gives up writes", flow("push", `${linux}, permissions: {}`, "permissions: write-all")],
  ["the job's own read-only token", reading("secrets.GITHUB_TOKEN")],
  ["the word outside an expression", flow("push", `${linux}, steps: [{ run: scan secrets }]`)],
  ["pushes to main only", flow("{ push: { branches: [main, 'release/*'] } }")],
  ["pushes of tags only", flow("{ push: { tags: ['**'] } }")],
  ["an ignored prefix", flow("{ push: { branches-ignore: ['fix/**'] } }")],
  ["pull requests to another base", flow("{ pull_request: { branches: [stable] } }")],
  ["events that a person causes", flow("{ pull_request: { types: [closed] }, schedule: [{ cron: x }], release: }")],
  ["a follower of main's runs", [plainCi, flow("{ workflow_run: { workflows: [CI], branches: [main] } }")]],
  ["a follower of another workflow", [plainCi, flow("{ workflow_run: { workflows: [Nightly] } }")]],
  ["a harmless called workflow", [calling(), flow("workflow_call", linux)]],
  ["a matrix of hosted runners", matrix("{ os: [ubuntu-24.04, windows-latest] }")],
  ["a deploy job for main", when("github.event_name == 'push' && github.ref == 'refs/heads/main'")],
  ["a job that skips the bot's branches", when(`\${{ !startsWith(github.head_ref, 'fix/') }}`, "pull_request")],
  ["a fork", flow("[push, create, pull_request]"), { fork: true, defaultWrites: true }],
  [
    "a fork and a labeller",
    flow("pull_request_target", `${secret}, steps: [{ uses: actions/labeler@v5 }]`),
    { fork: true },
  ],
])("rule 11: not exposed by %s", (_, texts, options) => {
  expect(reasons(texts, options)).toEqual([]);
});

test("rule 11: another build service counts as exposed, unless the bot pushes to a fork", () => {
  const others = [".circleci/config.yml", "Jenkinsfile", ".travis.yml"];
  const paths = [...others, ".github/dependabot.yml", "src/a.yml"].filter(pathMatcher(ciFiles));
  const workflows = paths.map((path) => ({ path, text: "" }));
  expect(reasons([], { workflows }).map((reason) => reason.split(" ")[0])).toEqual(others);
  expect(reasons([], { workflows, fork: true })).toEqual([]);
  expect(pathMatcher(ciFiles)(".github/workflows/ci.yaml")).toBe(true);
});
