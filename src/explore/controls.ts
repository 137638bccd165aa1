import type { Frame, Locator } from "playwright-core";
import type { ControlStep } from "./steps.ts";

type AriaRole = Parameters<Frame["getByRole"]>[0];

/** Controls whose name can come from more than their text or label: a value, a title, an image. */
const namedRoles: AriaRole[] = ["link", "menuitem", "tab", "option", "checkbox", "radio", "switch", "textbox", "img"];

/** Carries out one step, unless it would work a control whose name matches `offLimits`. */
export async function operate(frames: Frame[], step: ControlStep, offLimits: RegExp): Promise<void> {
  const { frame, target } = await locate(frames, step);
  const enter = step.action === "press" && step.key === "Enter";
  if (enter) {
    await target.focus();
    // The key would go to whichever control still has the focus.
    if (!(await target.evaluate((element) => element.matches(":focus")))) throw new Error("It cannot take the focus.");
  }
  const barred = await offLimitsIn(frame, offLimits).elementHandles();
  const named = offLimits.test(step.name) || (step.action === "select" && offLimits.test(step.option));
  if (named || (await target.evaluate(reaches, { barred, enter }))) {
    throw new Error("The owner put that control off limits. Leave it and explore something else.");
  }
  if (step.action === "click") await target.click();
  else if (step.action === "fill") await target.fill(step.text);
  else if (step.action === "select") await target.selectOption({ label: step.option });
  else await target.press(step.key);
}

function offLimitsIn(frame: Frame, name: RegExp): Locator {
  const byRole = (role: AriaRole): Locator => frame.getByRole(role, { name, includeHidden: true });
  const byWords = frame.getByText(name).or(frame.getByLabel(name)).or(byRole("button"));
  return namedRoles.reduce((all, role) => all.or(byRole(role)), byWords);
}

/** Runs in the page: could using `target` set off one of `barred`? */
function reaches(target: Element, { barred, enter }: { barred: Node[]; enter: boolean }): boolean {
  const parentOf = (node: Node): Node | null => (node instanceof ShadowRoot ? node.host : node.parentNode);
  const holds = (outer: Node, inner: Node | null): boolean =>
    inner !== null && (inner === outer || holds(outer, parentOf(inner)));
  const used: Node[] = [target];
  const labelled = target.closest("label")?.control;
  if (labelled) used.push(labelled);
  if (enter && !target.matches("a, button")) {
    // Enter submits the field's form. With no form, scripts usually tie it to the closest button.
    const { form } = target as HTMLInputElement;
    used.push(...(form ? [form, ...form.elements] : [target.closest(":has(button, [role=button])") ?? target]));
  }
  // A list with one barred option is still usable; the chosen option is checked by name.
  const relevant = barred.filter((node) => !(node instanceof HTMLOptionElement && target.matches("select") && !enter));
  return used.some((one) => relevant.some((node) => holds(node, one) || holds(one, node)));
}

async function locate(frames: Frame[], { role, name, nth }: ControlStep): Promise<{ frame: Frame; target: Locator }> {
  const within = (frame: Frame): Locator =>
    role === "text" || role === "generic"
      ? frame.getByText(name, { exact: true }).filter({ visible: true })
      : frame.getByRole(role as AriaRole, { name: name || /^$/, exact: true });
  // A page may draw its controls a moment after it has loaded.
  await Promise.any(frames.map((frame) => within(frame).first().waitFor({ timeout: 2000 }))).catch(() => {});
  const matches: { frame: Frame; target: Locator }[] = [];
  for (const frame of frames) matches.push(...(await within(frame).all()).map((target) => ({ frame, target })));
  if (matches.length > 1 && !nth) throw new Error(`${matches.length} controls match. Add nth to choose one.`);
  const match = matches[(nth ?? 1) - 1];
  if (!match) throw new Error("There is no such control. Copy its role and name from the snapshot.");
  return match;
}
