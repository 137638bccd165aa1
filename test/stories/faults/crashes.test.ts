import { describe, expect, test } from "vitest";
import { finish, turns } from "../../../demo/script/agents.ts";
import { plantedBugs } from "../../../demo/script/explorer.ts";
import { shields, wrecks } from "../../../demo/script/reports.ts";
import type { Fault } from "../../../demo/stand-ins/faults.ts";
import { drivers } from "../../support/stores.ts";
import { openWorld } from "../../support/world.ts";
import { launch, openCockpit } from "../autopilot/cockpit.ts";

describe.each(drivers)("kill -9 on the %s store", (store) => {
  test.each(["before", "after"] as const)(
    "just %s each outside effect loses nothing and doubles nothing",
    async (when) => {
      const world = await openWorld({ store, start: false, settings: { workers: 1 } });
      const { discord, github, player, forums } = world;
      const holdAt = (service, fault: Omit<Fault, "when" | "respond">) =>
        service.faults.add({ ...fault, when, respond: "hold" });
      // The next fault may strike before a start is over, so the story waits for one only where it needs the bot.
      let started: Promise<unknown>;
      const boot = () => {
        started = world.start();
        started.catch(() => undefined);
      };
      /** Kills the bot while the stand-in holds its request. Discord has forgotten the nonce by the time it is back. */
      const crash = async (held) => {
        await held.hit;
        await world.bot.stop("SIGKILL");
        held.release({ discard: true });
        discord.expireNonces();
        boot();
      };

      const dashboard = holdAt(discord, { method: "POST", path: /\/messages$/, body: /📚/ });
      boot();
      await crash(dashboard);
      await started;
      await world.card(/📚/);

      const reply = holdAt(discord, { method: "POST", path: /\/messages$/, body: /Thanks for the report/ });
      const bug = discord.post(player, forums.bugs, shields.report.title, shields.report.body);
      await reply.hit;
      const tag = holdAt(discord, { method: "PATCH", path: new RegExp(`/channels/${bug.id}$`) });
      await crash(reply);
      await crash(tag);
      await started;
      await world.until(() => discord.tagNames(bug).includes("Tracked"));

      const push = holdAt(github, { method: "POST", path: /git-receive-pack$/ });
      const pull = holdAt(github, { method: "POST", path: /\/pulls$/ });
      const label = holdAt(github, { method: "POST", path: /\/issues\/\d+\/labels$/ });
      await world.command("run");
      for (const held of [push, pull, label]) await crash(held);
      await started;
      await discord.until(() => world.privateMessages().some(({ text }) => text.includes("Run finished")));

      const call = await world.report(wrecks.report);
      const thread = holdAt(discord, { method: "POST", path: /\/threads$/ });
      await world.command("run");
      await crash(thread);
      await started;
      await discord.until(
        () => world.privateMessages().filter(({ text }) => text.includes("Run finished")).length === 2,
      );
      await world.card(/^\*\*Who may loot/);

      expect(await github.pulls()).toMatchObject([{ branch: `fix/dc-${bug.id}`, draft: true, labels: ["claude-fix"] }]);
      expect(await github.log(`fix/dc-${bug.id}`)).toHaveLength((await github.log()).length + 1);
      expect(world.said(bug)).toEqual([expect.stringMatching(/^Thanks/), expect.stringMatching(/^I reproduced/)]);
      expect(world.said(call)).toHaveLength(1);
      expect(discord.tagNames(bug)).toEqual(["In review"]);
      expect(discord.threads(discord.ids.botChannel)).toHaveLength(1);
      const kinds = world
        .privateMessages()
        .map(({ text }) => /📚|Run finished|Decision needed|^\*\*Who may loot/.exec(text)?.[0]);
      expect(kinds.sort()).toEqual(["**Who may loot", "Decision needed", "Run finished", "Run finished", "📚"]);
      // Paid-for work is not done again either.
      expect([world.calls("diagnose").length, world.calls("write").length]).toEqual([2, 1]);
    },
  );

  test("just before and just after an issue is filed leaves one issue", async () => {
    const world = await openCockpit({ store });
    const { github } = world;
    world.roles.explore = turns({ tools: [{ name: "report", input: plantedBugs[2] }] }, finish({}));
    for (const when of ["before", "after"] as const) {
      const held = github.faults.add({ method: "POST", path: /\/issues$/, when, respond: "hold" });
      const crashed = launch(world);
      await held.hit;
      await crashed.stop("SIGKILL");
      held.release({ discard: true });
      world.roles.explore = turns(finish({}));
    }
    const run = launch(world);
    expect(await run.exited).toBe(0);
    expect(github.issues()).toMatchObject([{ title: "Refuelling charges twice", labels: ["human-review-required"] }]);
    expect(await run.note("FINAL.md")).toContain(`| ${github.issues()[0].number} |`);
    expect(world.calls("triage")).toHaveLength(1);
  });
});
