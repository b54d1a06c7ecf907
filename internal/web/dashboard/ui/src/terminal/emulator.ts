// This file and xterm are loaded when the first terminal is shown.
import { FitAddon } from "@xterm/addon-fit";
import { Unicode11Addon } from "@xterm/addon-unicode11";
import { type ITheme, Terminal } from "@xterm/xterm";
import { theme } from "../preference";
import { openUnderPolicy } from "./policy";

const hues = { Red: "bad", Green: "good", Yellow: "warn", Blue: "blue", Magenta: "violet", Cyan: "teal" };

/** The page's own colours, which only an element can resolve to light or dark. */
function palette(probe: HTMLElement): ITheme {
  const colour = (name: string) => {
    probe.style.color = `var(--${name})`;
    return getComputedStyle(probe).color;
  };
  const ansi = Object.entries(hues).flatMap(([hue, name]) =>
    [hue.toLowerCase(), `bright${hue}`].map((key) => [key, colour(name)]),
  );
  return {
    ...Object.fromEntries(ansi),
    background: colour("sunken"),
    cursorAccent: colour("sunken"),
    cursor: colour("accent"),
    selectionBackground: colour("accent"),
    brightBlack: colour("muted"),
    foreground: colour("text"),
  };
}

/** Fills the host with a terminal, which leaves the keys of the page alone. */
export function emulate(host: HTMLElement, isPageKey: (event: KeyboardEvent) => boolean) {
  const terminal = new Terminal({
    fontFamily: getComputedStyle(host).getPropertyValue("--mono"),
    fontSize: 12,
    lineHeight: 1.2,
    minimumContrastRatio: 4.5,
    scrollback: 10000,
    allowProposedApi: true,
  });
  // By default an emoji takes one column here, and two for the shell.
  terminal.loadAddon(new Unicode11Addon());
  terminal.unicode.activeVersion = "11";
  terminal.attachCustomKeyEventHandler((event) => {
    if (event.type === "keydown" && event.ctrlKey && event.shiftKey && event.code === "KeyC") {
      event.preventDefault();
      if (terminal.hasSelection()) void navigator.clipboard.writeText(terminal.getSelection());
      return false;
    }
    return !isPageKey(event);
  });
  const fitter = new FitAddon();
  terminal.loadAddon(fitter);
  const removeRules = openUnderPolicy(terminal, host);
  // A hidden terminal keeps its size.
  const fit = () => host.clientHeight > 0 && fitter.fit();
  fit();
  const resizes = new ResizeObserver(fit);
  resizes.observe(host);

  const system = matchMedia("(prefers-color-scheme: dark)");
  const recolour = () => {
    terminal.options.theme = palette(host);
  };
  system.addEventListener("change", recolour);
  // The page's own change of theme has to come first.
  const stopColouring = theme.subscribe(() => queueMicrotask(recolour));
  const dispose = () => {
    stopColouring();
    system.removeEventListener("change", recolour);
    resizes.disconnect();
    terminal.dispose();
    removeRules();
  };
  return { terminal, dispose };
}
