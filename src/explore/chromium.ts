import { existsSync } from "node:fs";
import { mkdir, mkdtemp, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { delimiter, join, resolve } from "node:path";
import type { Browser, BrowserContext } from "playwright-core";
import { clip } from "../platform/text.ts";
import { messageOf, UserError } from "../platform/user-error.ts";
import { type Autopilot, Bounds } from "./bounds.ts";
import { startProxy } from "./proxy.ts";

// Chrome comes first: on Ubuntu, only its package ships the AppArmor profile that the browser's sandbox needs.
const usualNames: string[] = [
  "google-chrome-stable",
  "google-chrome",
  "chromium",
  "chromium-browser",
  "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
];

// Preloading is off, because a page's speculation rules fetch past interception. No command-line switch does this.
const preferences = { net: { network_prediction_options: 2 } };

// Chromium keeps only the last such list, so this repeats those of Playwright's that matter here.
const disabledFeatures: string[] = [
  ...[
    "AvoidUnnecessaryBeforeUnloadCheckSync",
    "AvoidCorsURLLoaderRestartOnRedirect",
    "DestroyProfileOnBrowserClose",
    "PaintHolding",
  ],
  ...["HttpsUpgrades", "HttpsFirstBalancedModeAutoEnable", "ThirdPartyStoragePartitioning"],
  ...[
    "AimEnabled",
    "LensOverlay",
    "MediaRouter",
    "NetworkTimeServiceQuerying",
    "OptimizationHints",
    "PreconnectToSearch",
  ],
  // Even headless, each window draws its toolbar with web pages, which takes half of the browser's time.
  ...["InitialWebUI", "PreloadTopChromeWebUI", "WebUIOmniboxAimPopup", "WebUIOmniboxPopup", "WebUIReloadButton"],
];

/** `wanted` is the autopilot.browser setting: a path, or a name on PATH. */
export function findBrowser(wanted: string | undefined): string {
  const folders = (process.env.PATH ?? "").split(delimiter).filter(Boolean);
  const places = (wanted ? [wanted] : usualNames).flatMap((name) => folders.map((folder) => resolve(folder, name)));
  const found = places.find((place) => existsSync(place));
  if (found) return found;
  const cause = wanted ? `There is no browser at "${wanted}".` : "There is no Chromium or Chrome on PATH.";
  throw new UserError(`${cause} Install one, or set autopilot.browser to its full path.`);
}

export interface Chromium {
  /** Shares no cookie, storage or cache with any other. */
  newContext(): Promise<BrowserContext>;
  close(): Promise<void>;
}

/** A fresh browser that can reach only what the owner listed. It exits by itself if this process dies. */
export async function launchChromium(autopilot: Autopilot): Promise<Chromium> {
  const executablePath = findBrowser(autopilot.browser);
  const { chromium } = await import("playwright-core");
  const bounds = new Bounds(autopilot);
  const home = await mkdtemp(join(tmpdir(), "bugbot-browser-"));
  const proxy = await startProxy(bounds);
  let browser: Browser | undefined;
  const close = async (): Promise<void> => {
    await browser?.close();
    proxy.close();
    await rm(home, { recursive: true, force: true, maxRetries: 3 });
  };
  try {
    const profile = join(home, "profile");
    await mkdir(join(profile, "Default"), { recursive: true });
    await writeFile(join(profile, "Default", "Preferences"), JSON.stringify(preferences));
    const persistent = await chromium.launchPersistentContext(profile, {
      executablePath,
      env: { PATH: "/usr/bin:/bin", HOME: home },
      // Chromium refuses to start its sandbox as root.
      chromiumSandbox: process.getuid?.() !== 0,
      // Ctrl-C belongs to the run, which wraps up first.
      handleSIGINT: false,
      handleSIGTERM: false,
      handleSIGHUP: false,
      args: [
        `--proxy-server=${proxy.url}`,
        // Without this, loopback addresses skip the proxy.
        "--proxy-bypass-list=<-loopback>",
        "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
        "--disable-quic",
        `--disable-features=${disabledFeatures.join(",")}`,
        // Chrome reads the first spelling and its headless shell the second.
        "--webrtc-ip-handling-policy=disable_non_proxied_udp",
        "--force-webrtc-ip-handling-policy=disable_non_proxied_udp",
      ],
    });
    const started = persistent.browser() as Browser;
    browser = started;
    await vetRequests(started, bounds);
    return { newContext: () => newContext(started, autopilot, bounds), close };
  } catch (error) {
    await close();
    throw new UserError(
      `${executablePath} did not start. Check that it runs as this user with its sandbox on, or set autopilot.browser to another.\n${clip(messageOf(error), 1500)}`,
    );
  }
}

/** It inherits the preferences, but keeps the login off the disk. */
async function newContext(browser: Browser, autopilot: Autopilot, bounds: Bounds): Promise<BrowserContext> {
  const context = await browser.newContext({ storageState: autopilot.login, acceptDownloads: false });
  if (autopilot.offLimitsPaths.length > 0) {
    await context.routeWebSocket(
      (url) => bounds.refusal(url.href) !== null,
      (socket) => socket.close(),
    );
  }
  return context;
}

/**
 * The proxy cannot see paths inside TLS, and Playwright's routes miss redirects.
 * Interception on the browser itself sees every hop, from pages and workers alike.
 */
async function vetRequests(browser: Browser, bounds: Bounds): Promise<void> {
  const session = await browser.newBrowserCDPSession();
  session.on("Fetch.requestPaused", ({ requestId, request }) => {
    const sent = bounds.refusal(request.url)
      ? session.send("Fetch.failRequest", { requestId, errorReason: "BlockedByClient" })
      : session.send("Fetch.continueRequest", { requestId });
    // The page may have dropped the request by now.
    sent.catch(() => {});
  });
  await session.send("Fetch.enable");
}
