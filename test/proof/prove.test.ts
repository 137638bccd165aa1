import { expect, test } from "vitest";
import { parseReport } from "../../src/proof/junit.ts";
import { prove } from "../../src/proof/prove.ts";
import type { Kind } from "../../src/workshop/contract.ts";
import { type Files, makeProject, sums } from "../support/repos.ts";

async function bench(o: Parameters<typeof makeProject>[0] = {}) {
  const { checkouts, base, patch } = await makeProject(o);
  return (changes: Files, kind: Kind = "bug") => prove(checkouts, { base, patch: patch(changes), kind });
}

test("rule 5: a test that goes red and then green is proven, with its receipt", async () => {
  const attempt = await bench({ project: { checks: ["sh -n src/add.sh"] } });
  expect(await attempt({ ...sums.test, ...sums.fix })).toMatchObject({
    outcome: "proven",
    files: ["src/add.sh", "test/add.sh"],
    red: { exitCode: 1, output: "FAIL test/add.sh\n" },
    green: [{ command: "sh -n src/add.sh" }, { exitCode: 0, output: "PASS\n" }],
    redCheckedByReport: false,
    oldTestsFail: false,
  });
});

test("rule 5: no proof without a red test, a green suite and green checks", async () => {
  const attempt = await bench({ project: { checks: ["! grep -r TODO src"] } });
  const outcome = async (changes: Files) => (await attempt(changes)).outcome;
  expect(await outcome({ "test/add.sh": "echo FAIL\n", ...sums.fix })).toBe("test-not-red");
  expect(await outcome({ ...sums.test, "src/add.sh": "add() { echo 5; }\n" })).toBe("still-red");
  expect(await outcome({ ...sums.test, ...sums.fix, "src/notes": "TODO\n" })).toBe("still-red");
  expect(await attempt(sums.test)).toMatchObject({ outcome: "still-red", green: [] });
  const passesSecondTime = "test -e seen -o -e ~/seen -o -e /tmp/seen || { touch seen ~/seen /tmp/seen; exit 1; }\n";
  expect(await outcome({ "test/add.sh": passesSecondTime, ...sums.fix })).toBe("still-red");
});

test("rule 5: a red base proves nothing, even behind a pipe, but the patch's own faults come first", async () => {
  const attempt = await bench({ project: { test: "no-such-runner | cat" } });
  expect(await attempt({ ...sums.test, ...sums.fix })).toMatchObject({
    outcome: "baseline-red",
    detail: expect.stringContaining("sandbox.read"),
  });
  expect((await attempt(sums.fix)).outcome).toBe("no-test");
  expect((await attempt({ "go.mod": "line\n".repeat(300) })).outcome).toBe("protected-path");
  expect((await attempt({ "src/big": "line\n".repeat(300) })).outcome).toBe("over-cap");
});

test("rule 5: a patch that bends or removes an old test is marked", async () => {
  const attempt = await bench();
  const breaking = { ...sums.test, "src/add.sh": "add() { echo 5; }\n" };
  for (const old of ["true\n", null]) {
    expect(await attempt({ ...breaking, "test/zero.sh": old })).toMatchObject({
      outcome: "proven",
      oldTestsFail: true,
    });
  }
  const extended = { "test/zero.sh": `${sums.files["test/zero.sh"]}[ "$(add 2 3)" = 5 ]\n` };
  expect(await attempt({ ...extended, ...sums.fix })).toMatchObject({ outcome: "proven", oldTestsFail: false });
});

test("rule 5: a test that hangs is stopped, and is never green", async () => {
  const attempt = await bench({ project: { testTimeoutSeconds: 2 } });
  expect(await attempt({ "test/add.sh": "test -e src/hang && sleep 600\n", "src/hang": "\n" })).toMatchObject({
    outcome: "still-red",
    detail: expect.stringContaining("more than 2 s"),
  });
});

test("rule 5: with a JUnit report, a fix needs a test that loads, fails and then passes", async () => {
  const attempt = await bench({
    files: {
      "src/add.cjs": "exports.add = (a, b) => a - b;\n",
      "test/base.cjs": 'require("node:test")("ok", () => {});\n',
    },
    project: {
      test: "node --test --test-reporter=junit --test-reporter-destination=report.xml test/*.cjs",
      junitReport: "*.xml",
    },
  });
  const testOf = (file: string) => ({
    "test/add.cjs": `const { add } = require("../src/${file}");
      require("node:test")("adds", () => require("assert").equal(add(2, 3), 5));\n`,
  });
  const right = "exports.add = (a, b) => a + b;\n";
  expect(await attempt({ ...testOf("add.cjs"), "src/add.cjs": right })).toMatchObject({
    outcome: "proven",
    redCheckedByReport: true,
  });
  const cannotLoad = { ...testOf("sum.cjs"), "src/sum.cjs": right };
  const forged = { "a.test.xml": '<testsuite><testcase name="adds"><failure/></testcase></testsuite>\n' };
  expect((await attempt({ ...cannotLoad, ...forged })).outcome).toBe("test-not-red");
  expect((await attempt(cannotLoad, "feature")).outcome).toBe("proven");
  expect((await attempt({ ...testOf("add.cjs"), "src/add.cjs": "process.exit(0);\n" })).outcome).toBe("still-red");
});

test("rule 5: a report's entry for a file that did not load is no failing test", () => {
  const cases = `
    <testcase classname="" name="tests.test_ship"><error message="collection failure">ImportError</error></testcase>
    <testcase classname="test/my ship.test.ts" name="test/my ship.test.ts"><failure message="Cannot find module"/></testcase>
    <testcase classname="unittest.loader._FailedTest" name="test_ship"><error/></testcase>
    <testcase classname="game/ship" name="[build failed]"><error/></testcase>
    <testcase classname="ShipTest" name="later"><skipped/></testcase>
    <testcase classname="ShipTest" name="docks"><error type="NullPointerException"/></testcase>
    <testcase classname="ShipTest" name="loads ship.js"><failure/></testcase>`;
  const second = '<?xml version="1.0"?><testsuite><testcase name="flies"/></testsuite>';
  expect(parseReport(`<?xml version="1.0"?><testsuites><testsuite>${cases}</testsuite></testsuites>${second}`)).toEqual(
    {
      failed: ["ShipTest docks", "ShipTest loads ship.js"],
      passed: ["flies"],
    },
  );
  expect(parseReport("<testsuite><testcase name=")).toEqual({ failed: [], passed: [] });
});
