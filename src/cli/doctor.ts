import { styleText } from "node:util";
import { loadConfig } from "../config/load.ts";
import { examine } from "../doctor/examine.ts";
import { type Finding, failed } from "../doctor/finding.ts";
import { count, oneLine } from "../platform/text.ts";
import { UserError } from "../platform/user-error.ts";

const looks = {
  ok: ["green", "ok  "],
  warn: ["yellow", "warn"],
  fail: ["red", "FAIL"],
  unsafe: ["red", "FAIL"],
} as const;

export default async function doctor(options: { config?: string }): Promise<number> {
  const findings: Finding[] = [];
  const show = (finding: Finding): void => {
    findings.push(finding);
    const [colour, word] = looks[finding.level];
    const mark = process.stdout.hasColors?.() ? styleText(colour, word) : word;
    console.log(`${mark}  ${finding.name.padEnd(19)}  ${oneLine(finding.text, 2000)}`);
  };
  try {
    const config = loadConfig(options.config, ["discord", "team", "github", "project"]);
    for await (const finding of examine(config)) show(finding);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    for (const text of error.message.split("\n")) show({ name: "Settings", level: "fail", text });
  }
  const failures = findings.filter(failed).length;
  const warnings = findings.filter(({ level }) => level === "warn").length;
  const next = failures > 0 ? "Mend the failures, then run `bugbot doctor` again." : "bugbot is ready to start.";
  console.log(`\n${count(failures, "failure")}, ${count(warnings, "warning")}. ${next}`);
  return failures > 0 ? 1 : 0;
}
