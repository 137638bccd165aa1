import { credits, gauge } from "../src/format.js";
import { kettleStation } from "../src/space.js";
import { dock, fuelQuote, refuel } from "../src/station.js";
import { save, ship, showList } from "./game.js";

function show() {
  showList("readings", [
    `Fuel: ${gauge(ship.fuel, ship.maxFuel)}`,
    `Price to fill the tank: ${credits(fuelQuote(ship, kettleStation))}`,
    `Balance: ${credits(ship.credits)}`,
  ]);
}

document.getElementById("refuel").addEventListener("click", () => {
  const receipt = refuel(ship, kettleStation);
  document.getElementById("receipt").textContent = `Tank full. You paid ${credits(receipt.credits)}.`;
  save();
  show();
});
dock(ship, kettleStation);
show();
