import assert from "node:assert/strict";
import { test } from "node:test";
import { createShip } from "../src/ship.js";
import { kettleStation } from "../src/space.js";
import { dock, refuel } from "../src/station.js";
import { attachLine, createWreck, loot, releaseLine } from "../src/towing.js";

const marigold = () => createWreck("Marigold", { x: 1, y: 0 }, [{ name: "Ship's bell", mass: 0.1, value: 90 }]);

test("a wreck under tow belongs to the pilot who tows it", () => {
  const [juno, pike, wreck] = [createShip("Juno"), createShip("Pike"), marigold()];
  attachLine(juno, wreck);
  assert.throws(() => loot(pike, wreck), /Juno has claimed/);
  loot(juno, wreck);
  assert.equal(juno.cargo.length, 1);
});

test("a released wreck stays where it was dropped", () => {
  const [juno, wreck] = [createShip("Juno"), marigold()];
  attachLine(juno, wreck);
  juno.position = { x: 9, y: 9 };
  releaseLine(juno);
  assert.deepEqual([juno.towing, wreck.position], [null, { x: 9, y: 9 }]);
});

test("a fast ship cannot dock", () => {
  assert.throws(() => dock(createShip("Juno", { speed: 30 }), kettleStation), /Slow down/);
});

test("refuelling fills the tank and gives a receipt", () => {
  const ship = createShip("Juno", { fuel: 60 });
  dock(ship, kettleStation);
  assert.deepEqual(refuel(ship, kettleStation), { item: "Fuel", credits: 120 });
  assert.equal(ship.fuel, 100);
});
