/** What the scripted model "knows" about the sample game in demo/game. No two fixes touch the same file. */

export interface GameReport {
  report: { title: string; body: string };
  summary: string;
  /** A shell command, run in the game's root. It exits 1 while the problem is there and 0 once it has gone. */
  reproduction: string;
}

export interface GameFix extends GameReport {
  test: { path: string; content: string };
  /** Each `old` occurs once in its file. */
  edits: { path: string; old: string; new: string }[];
  newFiles: { path: string; content: string }[];
  writeUp: { title: string; symptom: string; cause: string; change: string };
}

/** The name in story/lore.md that players must not learn. */
export const secretTerm: string = "Pale Lighthouse";

const importAssert = 'import assert from "node:assert/strict";';

/** One scenario, both as a shell reproduction and as a test file. */
function scenario(
  file: string,
  name: string,
  imports: Record<string, string>,
  lines: string[],
): Pick<GameFix, "reproduction" | "test"> {
  const importsFrom = (root: string): string[] =>
    Object.entries(imports).map(([module, names]) => `import ${names} from "${root}/src/${module}.js";`);
  const onFailure = 'process.on("uncaughtException", ({ message }) => { console.log(message); process.exit(42); });';
  const script = [importAssert, ...importsFrom("."), onFailure, ...lines].join("\n");
  const header = [importAssert, 'import { test } from "node:test";', ...importsFrom("..")];
  const body = [`test("${name}", () => {`, ...lines.map((line) => `  ${line}`), "});"];
  return {
    reproduction: `node --input-type=module -e '${script}'`,
    test: { path: `test/${file}.test.js`, content: [...header, "", ...body, ""].join("\n") },
  };
}

export const shieldRecharger: GameFix = {
  report: {
    title: "Shield recharger does nothing",
    body: "Saved up all week for a shield recharger and my shields still come back 2 a turn, same as before I fitted it. Is it just decorative?",
  },
  summary: "Shield recharger does nothing",
  ...scenario(
    "recharger",
    "a recharger adds 5 shield points a turn",
    { shields: "{ recoverShield }", ship: "{ createShip, fit }" },
    [
      'const ship = createShip("Juno", { shield: 10 });',
      'fit(ship, "recharger");',
      "recoverShield(ship);",
      "assert.equal(ship.shield, 17);",
    ],
  ),
  edits: [{ path: "src/shields.js", old: "module.shieldsPerTurn", new: "module.shieldPerTurn" }],
  newFiles: [],
  writeUp: {
    title: "Make the shield recharger recharge shields",
    symptom: "Shields recover 2 points a turn, with or without a recharger.",
    cause: "Shield recovery reads shieldsPerTurn. The module's field is shieldPerTurn, so the boost is always 0.",
    change: "Read the field by its real name.",
  },
};

export const nearbyList: GameFix = {
  report: {
    title: "Nearby list drops pilots",
    body: "Three of us were flying in formation and I could only see one of my two friends in the nearby list. When she pulled ahead a bit she showed up again.",
  },
  summary: "Nearby list drops pilots",
  ...scenario(
    "nearby",
    "pilots at the same distance are all listed",
    { scanner: "{ nearby }", ship: "{ createShip }" },
    [
      "const at = (pilot, x) => createShip(pilot, { position: { x, y: 0 } });",
      'const ships = [at("Juno", 0), at("Pike", 10), at("Wren", -10)];',
      "const listed = nearby(ships[0], ships).map((contact) => contact.pilot);",
      'assert.deepEqual(listed, ["Pike", "Wren"]);',
    ],
  ),
  edits: [{ path: "src/scanner.js", old: "contacts.set(Math.round(km),", new: "contacts.set(other.pilot," }],
  newFiles: [],
  writeUp: {
    title: "List every pilot in scanner range",
    symptom: "A pilot in range is missing from the nearby list.",
    cause: "Contacts are stored by rounded distance. Two pilots at the same distance overwrite each other.",
    change: "Store contacts by pilot.",
  },
};

/** The fix for the decision "anyone may loot a wreck once its tow line is released". */
export const towedWrecks: GameFix = {
  report: {
    title: "Towed wrecks stay claimed",
    body: "The Crumbs is full of wrecks that someone towed for a minute and then dropped. They still say claimed days later and nobody else can loot them.",
  },
  summary: "Towed wrecks stay claimed",
  ...scenario(
    "claims",
    "anyone may loot a wreck once it is released",
    { ship: "{ createShip }", towing: "{ attachLine, createWreck, loot, releaseLine }" },
    [
      'const [juno, pike] = [createShip("Juno"), createShip("Pike")];',
      'const wreck = createWreck("Marigold", { x: 1, y: 0 }, [{ name: "Bell", mass: 0.1, value: 90 }]);',
      "attachLine(juno, wreck);",
      "releaseLine(juno);",
      "loot(pike, wreck);",
      "assert.equal(pike.cargo.length, 1);",
    ],
  ),
  edits: [
    {
      path: "src/towing.js",
      old: "  ship.towing = null;",
      new: "  ship.towing.claimedBy = null;\n  ship.towing = null;",
    },
  ],
  newFiles: [],
  writeUp: {
    title: "End a claim when the tow line is released",
    symptom: "A wreck that was towed and dropped stays claimed. Nobody else can loot it.",
    cause: "Attaching a line sets the claim. Nothing ever clears it.",
    change: "Clear the claim when the line is released, as the team decided.",
  },
};

/** It touches payments, so there is no fix here: the bot must leave it to people. */
export const doubleCharge: GameReport = {
  report: {
    title: "Refuelling charges twice",
    body: "The pump at Kettle Station said 120 cr and the receipt says 120 cr, but my balance went from 500 to 260.",
  },
  summary: "Refuelling charges twice",
  reproduction: scenario(
    "refuel",
    "refuelling charges once",
    { ship: "{ createShip }", space: "{ kettleStation }", station: "{ dock, refuel }" },
    [
      'const ship = createShip("Juno", { fuel: 60 });',
      "dock(ship, kettleStation);",
      "refuel(ship, kettleStation);",
      "assert.equal(ship.credits, 380);",
    ],
  ).reproduction,
};

export const beltBookmarks: GameFix = {
  report: {
    title: "Belt bookmarks",
    body: "Could we bookmark belts? I keep forgetting which one had the good wrecks, and my sticky note fell behind the desk.",
  },
  summary: "Belt bookmarks",
  ...scenario(
    "bookmarks",
    "a pilot can bookmark a belt and drop the bookmark",
    { ship: "{ createShip }", space: "{ bookmarkedBelts, toggleBookmark }" },
    [
      'const ship = createShip("Juno");',
      'toggleBookmark(ship, "lace");',
      'toggleBookmark(ship, "sulk");',
      'toggleBookmark(ship, "lace");',
      "const names = bookmarkedBelts(ship).map((belt) => belt.name);",
      'assert.deepEqual(names, ["The Long Sulk"]);',
    ],
  ),
  edits: [
    { path: "src/ship.js", old: "    cargo: [],", new: "    cargo: [],\n    bookmarks: []," },
    {
      path: "src/space.js",
      old: "/** Kilometres between",
      new: `export function toggleBookmark(ship, beltId) {
  const others = ship.bookmarks.filter((id) => id !== beltId);
  ship.bookmarks = ship.bookmarks.includes(beltId) ? others : [...others, beltId];
}

export function bookmarkedBelts(ship) {
  return belts.filter((belt) => ship.bookmarks.includes(belt.id));
}

/** Kilometres between`,
    },
  ],
  newFiles: [
    {
      path: "docs/bookmarks.md",
      content: "# Belt bookmarks\n\nBookmark a belt to find it again later. Bookmark it again to remove it.\n",
    },
  ],
  writeUp: {
    title: "Add belt bookmarks",
    symptom: "Pilots cannot mark a belt to come back to.",
    cause: "Ships keep no list of belts.",
    change: "Give each ship a list of bookmarks, with a way to add, remove and list them.",
  },
};

export const cargoMass: GameFix = {
  report: {
    title: "Cargo mass shows a long string of zeros",
    body: "My hold says Total mass: 1.7000000000000002 t. That is a very precise crate of peaches.",
  },
  summary: "Cargo mass shows too many decimals",
  ...scenario("mass", "mass is shown to one decimal place", { format: "{ tonnes }" }, [
    'assert.equal(tonnes(1.1 + 0.2 + 0.4), "1.7 t");',
  ]),
  edits: [{ path: "src/format.js", old: "{mass} t", new: "{mass.toFixed(1)} t" }],
  newFiles: [],
  writeUp: {
    title: "Show mass to one decimal place",
    symptom: "The cargo hold shows a total mass of 1.7000000000000002 t.",
    cause: "Mass is printed as it is, with the rounding error from adding fractions.",
    change: "Print mass to one decimal place, as the handbook says.",
  },
};

export const sortButton: GameFix = {
  report: {
    title: "Sort by value does nothing",
    body: "I click Sort by value in the cargo hold and the list stays exactly as it was.",
  },
  summary: "Sort by value does nothing in the cargo hold",
  ...scenario("sorting", "the hold sorts by value", { cargo: "{ mostValuableFirst }", ship: "{ createShip }" }, [
    'const ship = createShip("Juno", { cargo: [{ value: 40 }, { value: 1250 }] });',
    "assert.deepEqual(mostValuableFirst(ship), [{ value: 1250 }, { value: 40 }]);",
  ]),
  edits: [{ path: "src/cargo.js", old: "manifest(ship).sort(", new: "manifest(ship).toSorted(" }],
  newFiles: [],
  writeUp: {
    title: "Make Sort by value sort the hold",
    symptom: "Clicking Sort by value throws an error and leaves the list as it was.",
    cause: "The manifest is frozen, and sort() changes a list in place.",
    change: "Sort a copy.",
  },
};
