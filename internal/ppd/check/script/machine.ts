// How this process differs from the one in which Paseo would run a plugin.
import os from "node:os";
import { fieldsOf } from "./rules";
import { state } from "./state";

/** Without PASEO_HOME, a plugin and Paseo's compiler both turn to ~/.paseo. Workers and children inherit this. */
export function moveHome(home: string): void {
  process.env.HOME = home;
  for (const name of Object.keys(process.env)) if (/^XDG_\w+_HOME$/.test(name)) delete process.env[name];
}

/** Gives the plugin an empty home, and notes whether it looks there. */
export function isolate(home: string): void {
  const { env } = process;
  moveHome(home);
  const looked = () => {
    state.doubt ||= "it looked for its home or Paseo's, which are empty here";
  };
  os.homedir = () => {
    looked();
    return home;
  };
  process.env = new Proxy(env, {
    get(_, name) {
      if (/^(PASEO_|HOME$)/.test(String(name))) looked();
      return Reflect.get(env, name);
    },
    set: (_, name, value) => Reflect.set(env, name, value),
  });
}

const appGlobals = "window|self|navigator|\\w+AnimationFrame|\\w+IdleCallback|XMLHttpRequest|FileReader|alert|__DEV__";
const browserGlobals =
  `document|location|history|screen|\\w+Storage|indexedDB|matchMedia|getComputedStyle|getSelection|\\w+EventListener
  |dispatchEvent|customElements|inner(Width|Height)|devicePixelRatio|speechSynthesis|\\w*Element|Node|NodeFilter|CSS\\w*|DOM\\w+|\\w+Event
  |\\w+Observer|Audio\\w*|Image|Notification|Worker|EventSource|FontFace`.replace(/\s/g, "");

/** Notes a read such as globalThis.document, which gives undefined here, so that the error does not name it. */
export function watchGlobals(): void {
  const lacked = new RegExp(`^(${appGlobals}|${browserGlobals})$`);
  const get = (target: object, name: string | symbol, receiver: unknown) => {
    if (lacked.test(String(name))) state.doubt ||= `it looked for the global ${String(name)}, which Node lacks`;
    return Reflect.get(target, name, receiver);
  };
  Object.setPrototypeOf(globalThis, new Proxy(Object.getPrototypeOf(globalThis), { get }));
}

const lacking = (names: string) => new RegExp(`\\b(${names})\\)? is not (defined|a function)`);

/** Why Paseo might not see this error, or "". */
export function excuse(error: unknown, side: string): string {
  const text = String(error);
  const { syscall, pid, requireStack } = fieldsOf(error);
  const ofApp = lacking(appGlobals);
  const ofBrowser = lacking(browserGlobals);
  if (/hoststub|on proxy/.test(text)) return "it used a value from a stub of the host";
  if (syscall || pid || requireStack || /macOS|darwin|Windows|win32|Linux/.test(text)) return "it depends on the machine";
  if (side === "client" && ofApp.test(text)) return "the app has globals that Node lacks";
  if (side === "client" && ofBrowser.test(text)) return "desktop and web have that global, though phones do not";
  const isNewer = lacking("WebSocket|navigator|Iterator|withResolvers|groupBy|fromAsync|globSync|getBuiltinModule").test(text);
  return isNewer ? `Paseo's JavaScript may be newer than that of Node ${process.versions.node}` : state.doubt;
}
