import { credits, gauge } from "../src/format.js";
import { nearby } from "../src/scanner.js";
import { recoverShield } from "../src/shields.js";
import { createShip } from "../src/ship.js";
import { save, ship, showList } from "./game.js";

const others = [createShip("Wren", { position: { x: 6, y: 8 } }), createShip("Pike", { position: { x: -21, y: 28 } })];

function show() {
  showList("readings", [
    `Shields: ${gauge(ship.shield, ship.maxShield)}`,
    `Fuel: ${gauge(ship.fuel, ship.maxFuel)}`,
    `Balance: ${credits(ship.credits)}`,
  ]);
  showList(
    "nearby",
    nearby(ship, others).map(({ pilot, km }) => `${pilot}, ${km} km`),
  );
}

document.getElementById("wait").addEventListener("click", () => {
  recoverShield(ship);
  save();
  show();
});
show();
