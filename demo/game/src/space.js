export const kettleStation = { name: "Kettle Station", position: { x: 0, y: 0 }, fuelPrice: 3 };

export const belts = [
  { id: "crumbs", name: "The Crumbs", position: { x: 30, y: 40 } },
  { id: "lace", name: "Widow's Lace", position: { x: -120, y: 50 } },
  { id: "sulk", name: "The Long Sulk", position: { x: 240, y: -70 } },
];

/** Kilometres between two things that have a position. */
export function distance(a, b) {
  return Math.hypot(a.position.x - b.position.x, a.position.y - b.position.y);
}
