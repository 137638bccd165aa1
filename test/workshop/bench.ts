import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, inject, onTestFinished } from "vitest";
import { stringify } from "yaml";
import { startModel } from "../../demo/stand-ins/model/index.ts";
import { parseSettings } from "../../src/config/load.ts";
import { memoryMeter } from "../../src/model/meter.ts";
import { Model } from "../../src/model/model.ts";
import { Repository } from "../../src/repository/repository.ts";
import { Workshop } from "../../src/workshop/workshop.ts";

// A project in shell, so that a whole proof takes milliseconds. A ship should have two slots, and has one.
const project = {
  "ship.sh": "slots=1\nhull=10\n",
  "test/hull.sh": '. ./ship.sh; [ "$hull" = 10 ]\n',
};
export const slotsTest = { path: "test/slots.sh", content: '. ./ship.sh; echo "slots: $slots"; [ "$slots" = 2 ]\n' };
export const slotsFix = { test: slotsTest, edits: [{ path: "ship.sh", old: "slots=1", new: "slots=2" }] };

function makeShip() {
  const dir = mkdtempSync(join(inject("scratch"), "workshop-"));
  const repo = join(dir, "repo");
  const git = (...args) =>
    execFileSync("git", ["-C", repo, "-c", "user.name=Dev", "-c", "user.email=dev@example.com", ...args])
      .toString()
      .trim();
  const commit = (files) => {
    for (const [path, text] of Object.entries(files)) {
      mkdirSync(dirname(join(repo, path)), { recursive: true });
      writeFileSync(join(repo, path), text);
    }
    git("add", "-A");
    git("commit", "-qm", "Change the ship");
    return git("rev-parse", "HEAD");
  };
  mkdirSync(repo);
  git("init", "-qb", "main");
  return { dir, repo, git, commit, base: commit(project) };
}

/** A git repository, its settings file and a scripted model. */
export async function projectWith(script, more = {}, ship = makeShip()) {
  const { dir } = ship;
  const config = join(dir, "bugbot.yaml");
  const yaml = stringify({ project: { test: 'for t in test/*.sh; do sh "$t" || exit 1; done' }, ...more });
  writeFileSync(config, yaml);
  const api = await startModel(script);
  onTestFinished(async () => {
    await api.close();
    expect(api.rejected).toEqual([]);
  });
  const secrets = { ANTHROPIC_API_KEY: api.key, ANTHROPIC_BASE_URL: api.url };
  const asked = (role) => api.requests.filter((request) => request.role === role && request.turn === 0);
  return { ...ship, config, settings: parseSettings(yaml, config), api, secrets, asked };
}

let sharedShip: ReturnType<typeof makeShip> | undefined;

/** A file's workshops share one repository and its prepared base. Unless asked, they start no spare workers. */
export async function workshopWith(script, more = {}, production = undefined) {
  sharedShip ??= makeShip();
  const world = await projectWith(script, { workers: 0, ...more }, sharedShip);
  const { settings, secrets, repo, base } = world;
  const repository = await Repository.open(join(settings.dataDir, "repository"), { url: repo });
  const workshop = new Workshop({ settings, model: new Model(settings, secrets), repository, production });
  onTestFinished(() => workshop.close());
  const meter = memoryMeter(5);
  const carryOut = (order, controls = {}) => workshop.carryOut({ base, ...order }, { meter, ...controls });
  return { ...world, repository, workshop, meter, carryOut };
}
