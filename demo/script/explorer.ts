import type { Claim } from "../../src/explore/finding.ts";
import type { Step } from "../../src/explore/steps.ts";
import type { ModelReply, ModelRequest } from "../stand-ins/model/index.ts";
import { cargoMass, doubleCharge, sortButton } from "./game-fixes.ts";

const open = (url: string): Step => ({ action: "open", url });
const click = (role: string, name: string): Step => ({ action: "click", role, name });

/** The bugs in the sample game's web client. Each title is the summary in game-fixes.ts. */
export const plantedBugs: Claim[] = [
  {
    title: cargoMass.summary,
    steps: [open("/hold")],
    expected: "The total mass is 1.7 t.",
    actual: "The total mass is 1.7000000000000002 t.",
    check: { kind: "text-present", text: "1.7000000000000002 t" },
  },
  {
    title: sortButton.summary,
    steps: [open("/hold"), click("button", "Sort by value")],
    expected: "The most valuable item moves to the top.",
    actual: "The list stays as it was, and the page throws a TypeError.",
    check: { kind: "exception", text: "TypeError" },
  },
  {
    title: doubleCharge.summary,
    steps: [open("/station"), click("button", "Refuel")],
    expected: "The price and the receipt say 120 cr, so the balance goes from 500 cr to 380 cr.",
    actual: "The balance goes from 500 cr to 260 cr.",
    check: { kind: "text-present", text: "Balance: 260 cr" },
  },
];

const tour: Step[][] = [
  [open("/"), click("link", "Belts")],
  [click("link", "Cargo hold"), click("button", "Sort by value")],
  [click("link", "Kettle Station"), click("button", "Refuel")],
];

/** The scripted model's "explore" role: it tours the game, then reports the planted bugs that are not known yet. */
export function scriptedExplorer({ turn, text }: ModelRequest): ModelReply {
  if (turn === 0) return { tools: tour.map((steps) => ({ name: "act", input: { steps } })) };
  const fresh = plantedBugs.filter(({ title }) => !text.includes(title));
  if (turn === 1 && fresh.length > 0) return { tools: fresh.map((input) => ({ name: "report", input })) };
  return { tools: [{ name: "finish", input: {} }] };
}
