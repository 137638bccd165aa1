import { belts, distance } from "../src/space.js";
import { ship, showList } from "./game.js";

showList(
  "belts",
  belts.map((belt) => `${belt.name}, ${Math.round(distance(ship, belt))} km away`),
);
