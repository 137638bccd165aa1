import { and, asc, eq, isNull, sql } from "drizzle-orm";
import { literal } from "../discord/escape.ts";
import type { Finding } from "../explore/finding.ts";
import { commitLine, inert } from "../github/inert.ts";
import { verdict } from "../intake/triage.ts";
import { NoVerdict } from "../model/errors.ts";
import { untrusted } from "../model/prompts.ts";
import type { Run } from "../runs/runs.ts";
import { storedMeter } from "../spend/meter.ts";
import { findings } from "../store/schema.ts";
import type { Db } from "../store/store.ts";
import type { Studio } from "../studio/studio.ts";
import { isGrave } from "../tickets/severity.ts";
import { folderName } from "./folder.ts";

export type Found = typeof findings.$inferSelect;
type Rating = NonNullable<Found["rating"]>;

/** Every finding of every run, oldest first. */
export function knownFindings(db: Db): Promise<{ id: string; title: string }[]> {
  const title = sql<string>`${findings.finding} ->> 'title'`;
  return db.select({ id: findings.fingerprint, title }).from(findings).orderBy(asc(findings.at));
}

export function findingsOf(db: Db, runId: string): Promise<Found[]> {
  return db.select().from(findings).where(eq(findings.runId, runId)).orderBy(asc(findings.at));
}

/** The staging site's address is left out, since the tracker may be public. */
export async function keepFinding(db: Db, runId: string, iteration: number, finding: Finding): Promise<void> {
  const { origin } = new URL(finding.url);
  const relative: Finding = JSON.parse(JSON.stringify(finding).replaceAll(origin, ""));
  const row = { fingerprint: finding.fingerprint, runId, iteration, finding: relative };
  await db.insert(findings).values(row).onConflictDoNothing();
}

/** As Markdown in which none of the finding's own text is live. */
export function describeFinding({ url, stepsText, expected, actual }: Finding): string {
  return [
    `Page: ${inert(url)}`,
    stepsText.map((step, index) => `${index + 1}. ${inert(step)}`).join("\n"),
    `Expected: ${inert(expected)}`,
    `Actual: ${inert(actual)}`,
  ].join("\n\n");
}

export function screenshotPath({ iteration, fingerprint }: Found): string {
  return `iter-${iteration}/${fingerprint}.jpg`;
}

/** The findings that have no issue yet. Those that an earlier run or iteration left become this one's. */
export async function takeUnfiled(db: Db, runId: string, iteration: number): Promise<Found[]> {
  await db.update(findings).set({ runId, iteration }).where(isNull(findings.issue));
  const unfiled = and(eq(findings.runId, runId), isNull(findings.issue));
  return db.select().from(findings).where(unfiled).orderBy(asc(findings.at));
}

/** Rates a finding and files its issue. Safe to repeat. Without a rating it waits, and is kept private. */
export async function fileFinding(studio: Studio, run: Run, found: Found): Promise<void> {
  const { db, github, community } = studio;
  const { fingerprint, finding } = found;
  const rating = found.rating ?? (await rate(studio, run, finding));
  if (!rating) return;
  const row = eq(findings.fingerprint, fingerprint);
  await db.update(findings).set({ rating }).where(row);
  if (rating.severity === "P0") {
    const alarm = `🔴 **P0 on staging.** ${literal(finding.title)}. It needs a person.`;
    const files = [{ name: "finding.md", text: describeFinding(finding) }];
    await community
      .tell(`finding:${fingerprint}`, alarm, { loud: true, files })
      .catch((error: unknown) => studio.log.warn({ err: error }, "could not raise the alarm about a finding"));
  }

  const folder = folderName(run.id);
  // Rule 9.
  const text =
    rating.forPeople && !(await github.about()).private
      ? {
          title: "Autopilot found something that needs a person",
          body: `The details are private. The team has them in the bot's data folder, under \`${folder}\`, as \`${fingerprint}\`.`,
        }
      : {
          title: commitLine(finding.title),
          body: `${describeFinding(finding)}\n\nSeverity: ${rating.severity}. Autopilot found this on staging, and saw it again in a fresh browser. The screenshot is \`${folder}/${screenshotPath(found)}\` in the bot's data folder.`,
        };
  const labels = [rating.forPeople ? "human-review-required" : "claude-fix"];
  run.signal.throwIfAborted();
  const { number, url } = await github.fileIssue({ ...text, marker: `finding:${fingerprint}`, labels });
  await db.update(findings).set({ issue: { number, url } }).where(row);
}

/** A separate call, so that the explorer does not rate its own work. What triage cannot place goes to people. */
async function rate({ model, db, settings, log }: Studio, run: Run, finding: Finding): Promise<Rating | undefined> {
  try {
    const { items } = await model.ask({
      role: "triage",
      text: `Forum: bugs\n\nThe thread:\n${untrusted("a tester, new", `${finding.title}\n\n${describeFinding(finding)}`)}`,
      images: [finding.screenshot],
      schema: verdict,
      meter: storedMeter(db, settings.limits, { runId: run.id }),
      signal: run.signal,
    });
    const [severity] = items.map((item) => item.severity).sort();
    if (!severity) return { severity: "P2", forPeople: true };
    return { severity, forPeople: isGrave(severity) || items.some(({ sensitive }) => sensitive) };
  } catch (error) {
    if (!(error instanceof NoVerdict)) throw error;
    log.warn({ reason: error.message }, "no verdict on a finding; it waits");
    return undefined;
  }
}
