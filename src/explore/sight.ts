import type { Frame, Page } from "playwright-core";
import type { Bounds } from "./bounds.ts";
import type { Problem } from "./problems.ts";

/** What the browser shows, with the login's values hidden. Nothing in it has passed the guard yet. */
export interface Sight {
  /** Null when the browser is not on a page that it may show. */
  url: string | null;
  snapshot: string;
  /** The page's visible text, line by line. */
  lines: string[];
  links: { url: string; name: string }[];
  /** Since the last step began. */
  problems: Problem[];
}

interface Contents {
  text: string;
  links: Sight["links"];
}

/** Any call into a frame that never loaded (a lazy one, say) waits for ever, so those are left out too. */
export function framesInBounds(page: Page, bounds: Bounds): Frame[] {
  if (bounds.refusal(page.url())) return [];
  return page.frames().filter((frame) => frame.url() === "about:srcdoc" || !bounds.refusal(frame.url()));
}

/** Nothing, if the frame went away or moved on while it was being read. */
export async function readFrame(frame: Frame): Promise<(Contents & { snapshot: string })[]> {
  try {
    const snapshot = await frame.locator(":root").ariaSnapshot();
    const heading = frame.parentFrame() ? "Inside a frame:\n" : "";
    return [{ snapshot: heading + snapshot, ...(await frame.evaluate(contents)) }];
  } catch {
    return [];
  }
}

/** Runs in the page. */
function contents(): Contents {
  const anchors = [...document.links].filter((link) => link.checkVisibility()).slice(0, 500);
  const nameOf = (link: HTMLElement): string =>
    [link.ariaLabel, link.textContent, link.title, link.querySelector("img")?.alt].join(" ");
  // biome-ignore lint/performance/useDomNodeTextContent: checks are about the text that a player sees
  const text = document.body?.innerText ?? "";
  return { text, links: anchors.map((link) => ({ url: link.href, name: nameOf(link) })) };
}
