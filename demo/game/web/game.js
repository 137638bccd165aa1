import { createShip } from "../src/ship.js";

const cargo = [
  { name: "Dented hull plate", mass: 1.1, value: 40 },
  { name: "Navigation core", mass: 0.2, value: 1250 },
  { name: "Crate of tinned peaches", mass: 0.4, value: 85 },
];

export const ship = JSON.parse(sessionStorage.getItem("ship")) ?? createShip("You", { shield: 38, fuel: 60, cargo });

export function save() {
  sessionStorage.setItem("ship", JSON.stringify(ship));
}

export function showList(id, lines) {
  const items = lines.map((textContent) => Object.assign(document.createElement("li"), { textContent }));
  document.getElementById(id).replaceChildren(...items);
}
