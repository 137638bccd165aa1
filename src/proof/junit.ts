import { XMLParser } from "fast-xml-parser";
import { runConfined, type SandboxSpec } from "../sandbox/sandbox.ts";

export interface Report {
  passed: string[];
  /** Tests that ran and failed. A file that could not load is not among them. */
  failed: string[];
}

type Element = Record<string, unknown>;

const maxReportBytes = 32 * 1024 * 1024;
const parser = new XMLParser({ ignoreAttributes: false, processEntities: false, parseTagValue: false });

/** How runners dress up a file that did not load or compile as a test case. */
const loadFailureNames =
  /^(?:TestMain|initializationError|\[(?:build|setup) failed\])$|_FailedTest|Test suite failed to run|error occurred while loading/i;
const loadFailureMessages = /^(?:collection failure|Failed to import test module)/;
/** A path in place of a test's name. It may hold spaces only after a folder, or "loads ship.js" would be one. */
const fileName = /^(?:[^\s/]*\/.*|\S+)\.(?:[cm]?[jt]sx?|py|rb|php|lua)$/;

/** Runs `action` on the report files inside the sandbox, because the bot follows no path in a checkout. */
async function onReports(spec: SandboxSpec, glob: string, action: string, signal?: AbortSignal): Promise<string> {
  const script = `shopt -s globstar; IFS=; ${action} -- $BUGBOT_REPORT 2>/dev/null`;
  const withGlob = { ...spec, env: { ...spec.env, BUGBOT_REPORT: glob } };
  return (await runConfined(withGlob, script, { timeoutMs: 30_000, maxOutput: maxReportBytes, signal })).output;
}

/** A report that came with the patch, or from an earlier command, must not pass for this run's. */
export async function clearReport(spec: SandboxSpec, glob: string, signal?: AbortSignal): Promise<void> {
  await onReports(spec, glob, "rm -f", signal);
}

export async function readReport(spec: SandboxSpec, glob: string, signal?: AbortSignal): Promise<Report> {
  return parseReport(await onReports(spec, glob, "cat", signal));
}

/** A missing or broken report has no tests. */
export function parseReport(xml: string): Report {
  const report: Report = { passed: [], failed: [] };
  let cases: Element[];
  try {
    cases = testCases(parser.parse(xml));
  } catch {
    return report;
  }
  for (const test of cases) {
    const [suite, name] = [String(test["@_classname"] ?? ""), String(test["@_name"] ?? "")];
    const problems = [...children(test, "failure"), ...children(test, "error")];
    const neverRan =
      fileName.test(name) ||
      [suite, name].some((text) => loadFailureNames.test(text)) ||
      problems.some((problem) => loadFailureMessages.test(String(problem["@_message"])));
    if (neverRan || "skipped" in test) continue;
    report[problems.length > 0 ? "failed" : "passed"].push(`${suite} ${name}`.trim());
  }
  return report;
}

function testCases(element: Element): Element[] {
  const suites = [...children(element, "testsuites"), ...children(element, "testsuite")];
  return [...children(element, "testcase"), ...suites.flatMap(testCases)];
}

/** The parser gives one child bare, and one without attributes as a string. */
function children(element: Element, tag: string): Element[] {
  return [element[tag] ?? []].flat().map((child) => (typeof child === "object" ? (child as Element) : {}));
}
