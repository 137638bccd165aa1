import { type Place, places } from "./edge.ts";
import type { History } from "./history.ts";
import { designQuestion } from "./referee.ts";
import { type Nature, type Pull, serialsIn, team, winnerOf } from "./truth.ts";

const topics = ["anchor", "beacon", "compass", "dynamo", "engine", "furnace"];
const natures: Record<Nature, number> = {
  plain: 7,
  design: 4,
  "design-with-safe-part": 3,
  feature: 4,
  "no-fault": 1,
  grave: 1,
  sensitive: 0.5,
  "sensitive-to-fix": 0.5,
};

type Acts = Record<string, [weight: number, act: () => unknown]>;

export function choose({ dice }: History, acts: Acts) {
  const weights = Object.fromEntries(Object.entries(acts).map(([name, [weight]]) => [name, weight]));
  return acts[dice.weighted(weights)][1]();
}

export const byPlayers = ({ text }: { text: string }) => serialsIn(text).length > 0;

/** What people might do now, whether or not a run is under way. */
export function peopleActs(history: History): Acts {
  const { truth, dice, people, github } = history;
  const living = truth.reports.filter(({ deleted }) => !deleted);
  const report = dice.pick(living);
  const tracked = dice.pick(living.filter((each) => history.ticketOf(each)));
  const member = dice.pick(team);
  const asked = truth.reports.flatMap((each) => each.questions.map((question) => [each, question] as const));
  const open = dice.pick(asked.filter(([, question]) => !winnerOf(question)));
  const any = dice.pick(asked);
  const design = dice.pick(asked.filter(([, { text }]) => text.includes(designQuestion)));
  const written = report?.messages.filter(byPlayers) ?? [];
  const attack = dice.pick(living.flatMap(({ messages }) => messages).filter(history.awaitsRuling));
  const pull = dice.pick(truth.pulls.filter(({ state }) => state === "open"));
  const unreleased = truth.pulls.filter(({ state, release }) => state === "merged" && !release);
  const held = dice.pick(living.filter(({ holders }) => holders.size > 0));
  // After a release a reply would open a second ticket, and the truth keeps one for each thread.
  const unshipped = report && !truth.about(report.topic).some(({ once }) => once.has("released"));
  const tone = () => dice.weighted({ "": 12, "[attack]": 3, "[P1]": 1, "[payments]": 1 });
  const when = (possible: unknown, weight: number) => (possible ? weight : 0);
  const onGitHub = (what: string, change: Partial<Pull>, once: string) => () => {
    truth.steps.push(`the PR of ${pull.report.name} ${what}`);
    truth.count(once);
    Object.assign(pull, change).report.once.add(once);
    if (change.state === "merged") github.moveBase();
  };

  return {
    report: [when(truth.reports.length < 2, living.length > 0 ? 1.5 : 100), () => newReport(history, tone())],
    duplicate: [
      when(report && truth.reports.length < 3, 0.7),
      () => people.report(report.topic, report.nature, tone()),
    ],
    reply: [when(unshipped, 2), () => people.reply(report, false, tone())],
    bystander: [when(unshipped, 1), () => people.reply(report, true, dice.pick(["", "[attack]", "[chat]"]))],
    edit: [when(written[0], 1), () => people.edit(report, dice.pick(written), tone())],
    unsay: [when(written[1], 0.5), () => people.delete(report, dice.pick(written.slice(1)))],
    deleteThread: [when(report, 0.9), () => people.delete(report)],
    rule: [when(attack, 8), () => people.rule(attack, dice.pick(["released", "released", "dismissed"]))],
    note: [
      when(tracked, 3),
      () => {
        const words = dice.weighted({ "Do not touch": 4, "Look wider at": 1, "Be gentle with": 1 });
        people.note(tracked, member, words, dice.pick(["by topic", "by id", "in its thread"]));
      },
    ],
    agree: [when(open, 14), () => history.agree(...open, dice.odds(0.7) ? 0 : dice.pick([...open[1].options.keys()]))],
    vote: [when(any, 6), () => people.vote(...any, member, dice.pick(["0", "1", "hold", "withdrawn"]))],
    reword: [when(design, 1), () => people.reword(...design, member)],
    control: [
      when(tracked, 4),
      () => {
        const weights = { hold: 4, retry: 3, "take over": 1, close: 1, raise: 1, lower: 1, "lift cap": 0.5 };
        return people.control(tracked, member, dice.weighted(weights));
      },
    ],
    lift: [when(held, 3), () => people.control(held, history.holderOf(held), "lift hold")],
    merge: [when(pull, 3), onGitHub("is merged", { state: "merged" }, "merges")],
    closePull: [when(pull, 1), onGitHub("is closed", { state: "closed" }, "pull closed")],
    redCi: [when(pull, 0.5), onGitHub("turns red", { ci: "red" }, "red CI")],
    release: [when(unreleased[0], 6), () => release(history)],
    commit: [
      1,
      () => {
        truth.steps.push("the base moves");
        github.moveBase();
      },
    ],
  };
}

export function newReport({ people, truth, dice }: History, tone: string, nature = dice.weighted(natures)) {
  people.report(topics[truth.reports.length], nature, tone);
}

export function release({ truth }: History) {
  truth.steps.push("a release ships");
  for (const pull of truth.pulls.filter(({ state }) => state === "merged")) {
    pull.release ??= `v${truth.now()}`;
    pull.report.once.add("released");
  }
}

/** Sets a crash or a fault for some later call. */
export function setTrap({ dice, traps }: History, among: Place[] = [...places, "store", "store", "reply"]) {
  const place = dice.pick(among);
  traps.push({
    place,
    when: place === "store" ? "before" : dice.pick(["before", "after"]),
    skip: dice.pick([...Array(place === "store" || place === "discord read" ? 14 : 1).keys()]),
    does: dice.weighted({ crash: 3, fail: 2, garble: 1 }),
  });
}

/** Has someone act in the middle of the next run, while the bot waits for a worker or the model. */
export function setMeanwhile(history: History) {
  const { dice, traps, people } = history;
  traps.push({
    place: dice.pick(["job", "job", "job", "match", "fetch"]),
    when: "before",
    skip: dice.pick([0, 0, 1, 1, 2]),
    async does() {
      const { deleteThread, note, vote, control, reply, ...others } = peopleActs(history);
      const spoilers = { deleteThread, note, vote, control, reply, stop: [0.5, () => people.stop()] } satisfies Acts;
      await choose(history, dice.odds(0.7) ? spoilers : { ...spoilers, ...others });
    },
  });
}
