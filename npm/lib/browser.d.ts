import type { Browser } from "playwright-core";
export declare const REAL_DAEMON_PORT = "6767";
/** The browser that is named, else an installed one. */
export declare function findBrowser(named?: string): string | undefined;
/** Starts the browser that is named, else an installed one, else Playwright's own. */
export declare function startBrowser(headed?: boolean, named?: string): Promise<Browser>;
