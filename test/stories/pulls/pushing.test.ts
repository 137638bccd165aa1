import { expect, test } from "vitest";
import { adversary, writer } from "../../../demo/script/agents.ts";
import { shieldRecharger } from "../../../demo/script/game-fixes.ts";
import { manipulation, nearby, refuelling, shields } from "../../../demo/script/reports.ts";
import { botLogin } from "../../../demo/stand-ins/github/index.ts";
import { openWorld } from "../../support/world.ts";
import { attached, onlyPull, shows, standing, whileWriting } from "../decisions/team.ts";
import { openForum } from "../players/forum.ts";

const workflowWithASecret = {
  ".github/workflows/ci.yml": `on: [push, pull_request]
jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - run: npm test
        env:
          KEY: \${{ secrets.DEPLOY_KEY }}
`,
};

test("rule 11: where CI holds secrets, the push waits for a member's button, with the diff", async () => {
  const world = await openWorld();
  const { discord, github } = world;
  await github.commit(workflowWithASecret);
  const post = await world.report(shields.report, "bugs", discord.addUser("xx.mary.jane.xx"));
  const quote = shields.report.body;
  world.roles.write = writer({
    ...shieldRecharger,
    writeUp: { ...shieldRecharger.writeUp, symptom: `They wrote: ${quote}` },
  });
  world.roles.adversary = adversary({ riskReason: quote, remarks: quote });
  await world.run();
  const card = await world.card(/Read this diff before I push/);
  expect(card.attachments[0]?.data.toString()).toContain("module.shieldPerTurn");
  expect(await world.vote(discord.addUser("moderator", { team: true }), card, "Push it")).toContain(
    "only the dev team",
  );
  await world.run();
  expect(Object.keys(await github.branches())).toEqual(["main"]);

  const answers = await Promise.all(world.team.map((member) => world.vote(member, card, "Push it")));
  expect(answers.sort()).toEqual(["Approved.", expect.stringContaining("not waiting any more")]);
  await shows(world, card, /Push approved by/);
  const pull = await world.eventually(async () => (await github.pulls()).find(({ labels }) => labels.length > 0));
  expect(pull).toMatchObject({ draft: true, labels: ["claude-fix"] });
  expect(pull.body).toContain(
    `Reported by xx.mary.jane.xx in [this thread](https://discord.com/channels/${discord.ids.guild}/${post.id})`,
  );
  expect(pull.body).toContain("They wrote:");
  expect(pull.body).not.toContain("Saved up all week");
});

test("rules 5 and 6: a patch that a runner calls proven is measured again before it is pushed", async () => {
  const world = await openForum();
  const { github, sql } = world;
  await github.commit(workflowWithASecret);
  await world.report(shields.report);
  await world.run();
  const card = await world.card(/Read this diff before I push/);

  const hook =
    "diff --git a/.husky/pre-push b/.husky/pre-push\nnew file mode 100644\n--- /dev/null\n+++ b/.husky/pre-push\n";
  const [{ id, result }] = await sql`select id, result from jobs where result -> 'attempt' ->> 'outcome' = 'proven'`;
  result.attempt.patch = JSON.stringify(`${JSON.parse(result.attempt.patch)}${hook}@@ -0,0 +1 @@\n+true\n`);
  await sql`update jobs set result = ${result} where id = ${id}`;
  await world.vote(world.team[0], card, "Push it");
  await world.run();
  expect(await attached(world, "B-1")).toMatch(/Not pushed\. ".husky\/pre-push" is /);
  expect(Object.keys(await github.branches())).toEqual(["main"]);
});

test("rules 9 and 11: a claude-fix issue goes to a fork with no button, and human-review-required wins", async () => {
  const world = await openWorld({ start: false });
  const { github } = world;
  await github.commit(workflowWithASecret);
  const fork = await github.fork(botLogin);
  Object.assign(world.options.settings ?? {}, { github: { fork } });
  await world.start();
  const wanted = github.openIssue({ ...shields.report, labels: ["claude-fix"] });
  const barred = github.openIssue({ ...nearby.report, labels: ["claude-fix", "human-review-required"] });
  const sensitive = github.openIssue({ ...refuelling.report, labels: ["claude-fix"] });
  await world.run();
  expect(github.issues().find(({ number }) => number === sensitive)).toMatchObject({
    labels: ["claude-fix", "human-review-required"],
    comments: [],
  });
  const pull = await onlyPull(world);
  expect(pull).toMatchObject({ from: fork, branch: `auto/fix-issue-${wanted}`, draft: true });
  expect(pull.body).toContain(`Closes #${wanted}.`);
  expect(Object.keys(await github.branches())).toEqual(["main"]);
  expect(JSON.stringify(world.model.requests)).not.toContain(nearby.report.title);

  github.label(barred, "human-review-required", false);
  await whileWriting(world, () => github.label(barred, "human-review-required"));
  expect(await standing(world, "B-3")).toContain("I left it: human-review-required on its issue.");
  expect(Object.keys(await github.branches(fork))).not.toContain(`auto/fix-issue-${barred}`);
});

test("rule 3: a thread deleted during the fix gets no PR, even when no event says so", async () => {
  const world = await openWorld();
  const post = await world.report(shields.report);
  await whileWriting(world, () => {
    world.discord.holdEvents();
    world.discord.deleteThread(post);
  });
  expect(Object.keys(await world.github.branches())).toEqual(["main"]);
  await world.card(/Run finished.*Nothing new/);
  expect(world.calls("adversary")).toHaveLength(1);
});

test("rules 3 and 16: an issue's edit is screened, and an issue that is closed during the fix gets no PR until it reopens", async () => {
  const world = await openWorld();
  const { github } = world;
  const issue = github.openIssue({ ...shields.report, labels: ["claude-fix"] });
  expect(await whileWriting(world, () => github.closeItem(issue))).toContain("Nothing new.");

  github.reopen(issue);
  github.edit(issue, { body: manipulation.body });
  expect((await world.run()).text).toContain("B-1 waits: The reporter's own post is in quarantine");
  await world.card(/Quarantined post/);
  expect(Object.keys(await github.branches())).toEqual(["main"]);

  github.edit(issue, shields.report);
  await world.run();
  expect(await onlyPull(world)).toMatchObject({ branch: `auto/fix-issue-${issue}`, draft: true });
  const readers = world.model.requests.filter(({ text }) => text.includes(manipulation.body));
  expect(readers.map(({ role }) => role)).toEqual(["guard"]);
});
