const BASE_RECOVERY = 2;

export function takeHit(ship, damage) {
  const absorbed = Math.min(ship.shield, damage);
  ship.shield -= absorbed;
  ship.hull = Math.max(0, ship.hull - (damage - absorbed));
}

/** Runs once a turn. */
export function recoverShield(ship) {
  const boost = ship.modules.reduce((sum, module) => sum + (module.shieldsPerTurn ?? 0), 0);
  ship.shield = Math.min(ship.maxShield, ship.shield + BASE_RECOVERY + boost);
}
