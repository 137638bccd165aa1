import type { OverBudget } from "../model/meter.ts";
import type { Proof } from "../proof/prove.ts";
import type { Brief, Diagnosis, FixOrder, Kind } from "./contract.ts";

export interface Review {
  reviewer: "ponytail" | "adversary";
  blocking: string[];
  remarks: string;
}

export interface Proven {
  outcome: "proven";
  patch: string;
  proof: Proof;
  reviews: Review[];
  risk: { verdict: "SAFE" | "UNSAFE"; reason: string };
  writeUp: { title: string; symptom: string; cause: string; change: string };
}

export type Attempt =
  | Proven
  /** These go to people. "sensitive": the writer or the adversary found that it touches rule 9's ground. */
  | { outcome: "over-cap" | "review-blocked" | "sensitive"; detail: string; patch: string; proof: Proof }
  | { outcome: "failed" | "baseline-red"; detail: string };

export type Order =
  | { task: "baseline"; base: string }
  | { task: "diagnose"; base: string; brief: Brief; wide: boolean }
  /** A diagnosis's script on a newer base, with no model. */
  | { task: "reproduce"; base: string; script: string }
  | { task: "fix"; base: string; fix: FixOrder }
  /** The same patch on a newer base, with no model. */
  | { task: "reprove"; base: string; kind: Kind; capLifted: boolean; attempt: Proven };

export type Result =
  | { type: "baseline"; green: boolean; detail: string }
  | { type: "reproduction"; reproduced: boolean }
  | { type: "diagnosis"; diagnosis: Diagnosis }
  /** A diagnose order that fails gives a failed or baseline-red attempt. */
  | { type: "attempt"; attempt: Attempt }
  /** Not the fix's fault, so it never counts as a failed fix. */
  | {
      type: "interrupted";
      reason: "model-down" | "spend-limit" | "no-sandbox" | "machine" | OverBudget["scope"];
      detail: string;
    };
