export const modules = {
  recharger: { name: "Shield recharger", shieldPerTurn: 5 },
  kettle: { name: "Galley kettle", morale: 1 },
};

export function createShip(pilot, overrides = {}) {
  return {
    pilot,
    position: { x: 0, y: 0 },
    speed: 0,
    hull: 100,
    shield: 50,
    maxShield: 50,
    fuel: 100,
    maxFuel: 100,
    credits: 500,
    modules: [],
    cargo: [],
    dockedAt: null,
    towing: null,
    ...overrides,
  };
}

export function fit(ship, moduleId) {
  if (!modules[moduleId]) throw new Error(`There is no module called ${moduleId}.`);
  ship.modules.push({ id: moduleId, ...modules[moduleId] });
}
