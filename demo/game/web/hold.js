import { manifest, mostValuableFirst, totalMass } from "../src/cargo.js";
import { credits, tonnes } from "../src/format.js";
import { ship, showList } from "./game.js";

function show(items) {
  showList(
    "items",
    items.map((item) => `${item.name}, ${tonnes(item.mass)}, ${credits(item.value)}`),
  );
  document.getElementById("mass").textContent = `Total mass: ${tonnes(totalMass(ship))}`;
}

document.getElementById("sort").addEventListener("click", () => show(mostValuableFirst(ship)));
show(manifest(ship));
