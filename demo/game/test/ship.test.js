import assert from "node:assert/strict";
import { test } from "node:test";
import { manifest, totalMass } from "../src/cargo.js";
import { credits, tonnes } from "../src/format.js";
import { nearby } from "../src/scanner.js";
import { recoverShield, takeHit } from "../src/shields.js";
import { createShip, fit } from "../src/ship.js";

test("shields take damage before the hull", () => {
  const ship = createShip("Juno");
  takeHit(ship, 60);
  assert.deepEqual([ship.shield, ship.hull], [0, 90]);
});

test("shields recover each turn", () => {
  const ship = createShip("Juno", { shield: 10 });
  recoverShield(ship);
  assert.equal(ship.shield, 12);
});

test("shields stop at their maximum", () => {
  const ship = createShip("Juno", { shield: 49 });
  fit(ship, "recharger");
  recoverShield(ship);
  assert.equal(ship.shield, 50);
});

test("the scanner lists pilots in range, closest first", () => {
  const at = (pilot, x) => createShip(pilot, { position: { x, y: 0 } });
  const ships = [at("Juno", 0), at("Pike", 40), at("Wren", 10), at("Osei", 90)];
  assert.deepEqual(nearby(ships[0], ships), [
    { pilot: "Wren", km: 10 },
    { pilot: "Pike", km: 40 },
  ]);
});

test("the hold lists and weighs its cargo", () => {
  const ship = createShip("Juno", { cargo: [{ name: "Hull plate", mass: 1.5, value: 1200 }] });
  assert.equal(credits(manifest(ship)[0].value), "1,200 cr");
  assert.equal(tonnes(totalMass(ship)), "1.5 t");
});
