import { distance } from "./space.js";

const LINE_KM = 2;

export function createWreck(name, position, cargo = []) {
  return { name, position, cargo, claimedBy: null };
}

function checkReach(ship, wreck) {
  if (distance(ship, wreck) > LINE_KM) throw new Error(`The ${wreck.name} is out of reach.`);
  if (wreck.claimedBy && wreck.claimedBy !== ship.pilot) throw new Error(`${wreck.claimedBy} has claimed this wreck.`);
}

export function attachLine(ship, wreck) {
  if (ship.towing) throw new Error("You are already towing a wreck.");
  checkReach(ship, wreck);
  ship.towing = wreck;
  wreck.claimedBy = ship.pilot;
}

export function releaseLine(ship) {
  if (!ship.towing) return;
  ship.towing.position = { ...ship.position };
  ship.towing = null;
}

export function loot(ship, wreck) {
  checkReach(ship, wreck);
  ship.cargo.push(...wreck.cargo.splice(0));
}
