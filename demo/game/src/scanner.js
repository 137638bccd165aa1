import { distance } from "./space.js";

const RANGE_KM = 50;

/** The other pilots in range, closest first. */
export function nearby(ship, ships) {
  const contacts = new Map();
  for (const other of ships) {
    const km = distance(ship, other);
    if (other === ship || other.dockedAt || km > RANGE_KM) continue;
    contacts.set(Math.round(km), { pilot: other.pilot, km: Math.round(km) });
  }
  return [...contacts.values()].sort((a, b) => a.km - b.km);
}
