/** A read-only view of the hold, in the order that things were picked up. */
export function manifest(ship) {
  return Object.freeze([...ship.cargo]);
}

export function mostValuableFirst(ship) {
  return manifest(ship).sort((a, b) => b.value - a.value);
}

export function totalMass(ship) {
  return ship.cargo.reduce((sum, item) => sum + item.mass, 0);
}
