import { accessSync, constants, existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import type { Browser } from "playwright-core";

export const REAL_DAEMON_PORT = "6767";

// In the order of `ppd web`, so that a test and a screenshot see the same browser.
const browsers = [
  "google-chrome",
  "google-chrome-stable",
  "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
  "chromium",
  "chromium-browser",
  "/Applications/Chromium.app/Contents/MacOS/Chromium",
];

function canRun(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return true;
  } catch {
    return false;
  }
}

function lookPath(name: string): string | undefined {
  const folders = (process.env.PATH ?? "").split(delimiter).filter(Boolean);
  return (name.includes("/") ? [name] : folders.map((folder) => join(folder, name))).find(canRun);
}

/** The browser that is named, else an installed one. */
export function findBrowser(named?: string): string | undefined {
  const name = named || process.env.PPD_BROWSER || process.env.CHROMIUM_EXECUTABLE_PATH;
  return name ? (lookPath(name) ?? name) : browsers.map(lookPath).find(Boolean);
}

/** Starts the browser that is named, else an installed one, else Playwright's own. */
export async function startBrowser(headed?: boolean, named?: string): Promise<Browser> {
  const { chromium } = await import("playwright-core").catch((cause: unknown) => {
    throw new Error("PaseoWeb needs Playwright; run `npm install -D playwright-core`", { cause });
  });
  const executablePath = findBrowser(named) ?? chromium.executablePath();
  if (!existsSync(executablePath)) {
    throw new Error(`there is no browser at ${executablePath}; install Chrome or Chromium, or set PPD_BROWSER to its path`);
  }
  // The app looks for a daemon on the real one's port by itself.
  return chromium.launch({
    executablePath,
    headless: !headed,
    args: [`--host-resolver-rules=MAP *:${REAL_DAEMON_PORT} ~NOTFOUND`],
  });
}
