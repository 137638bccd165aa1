import { z } from "zod";

const control = {
  role: z.string().max(30).describe('Its role in the snapshot, such as "button". Use "text" if it has no role.'),
  name: z.string().max(300).describe('Its exact name in the snapshot, or "" if it has none.'),
  nth: z.int().min(1).optional().describe("Which one, from 1, when several have this role and name."),
};

const step = z.discriminatedUnion("action", [
  z.object({ action: z.literal("open"), url: z.string().max(2000).describe('A path, such as "/help", or a URL.') }),
  z.object({ action: z.literal("click"), ...control }),
  z.object({ action: z.literal("fill"), ...control, text: z.string().max(500) }),
  z.object({ action: z.literal("select"), ...control, option: z.string().max(300) }),
  // Tab and the arrows are left out: they could move to a control that is off limits.
  z.object({ action: z.literal("press"), ...control, key: z.enum(["Enter", "Escape"]) }),
]);

export const steps = z.array(step).min(1).max(12);
export type Step = z.output<typeof step>;
export type ControlStep = Exclude<Step, { action: "open" }>;

export function describeStep(step: Step): string {
  if (step.action === "open") return `Open ${step.url}`;
  const target = `the "${step.name}" ${step.role}${step.nth ? ` (number ${step.nth})` : ""}`;
  switch (step.action) {
    case "click":
      return `Click ${target}`;
    case "fill":
      return `Type "${step.text}" into ${target}`;
    case "select":
      return `Choose "${step.option}" in ${target}`;
    case "press":
      return `Press ${step.key} in ${target}`;
  }
}
