import { distance } from "./space.js";
import { charge, checkout } from "./wallet.js";

const DOCKING_KM = 5;
const DOCKING_SPEED = 10;

export function dock(ship, station) {
  if (distance(ship, station) > DOCKING_KM) throw new Error(`${station.name} is too far away.`);
  if (ship.speed > DOCKING_SPEED) throw new Error("Slow down before you dock.");
  ship.dockedAt = station.name;
  ship.speed = 0;
}

export function fuelQuote(ship, station) {
  return (ship.maxFuel - ship.fuel) * station.fuelPrice;
}

export function refuel(ship, station) {
  if (ship.dockedAt !== station.name) throw new Error("Dock before you refuel.");
  const price = fuelQuote(ship, station);
  charge(ship, price);
  ship.fuel = ship.maxFuel;
  return checkout(ship, "Fuel", price);
}
