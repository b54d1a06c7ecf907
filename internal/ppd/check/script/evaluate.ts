// Loads one bundle as Paseo does, runs its contribution and its cleanup, and writes what it saw to a file.
import { readFileSync, writeFileSync } from "node:fs";
import { createRequire, isBuiltin } from "node:module";
import { pathToFileURL } from "node:url";
import * as client from "./client";
import { makeContext } from "./context";
import { excuse, isolate, watchGlobals } from "./machine";
import { hostModule, missingModule } from "./modules";
import { fieldsOf } from "./rules";
import * as server from "./server";
import { type Note, note, state, type Version } from "./state";
import { awaits, stubUses } from "./stub";
import { watchHandles } from "./watch";

type Input = {
  side: "client" | "server";
  bundle: string;
  dir: string;
  home: string;
  resultFile: string;
  version: Version;
  hostModules: string[];
  stubbed: string[] | null;
  icons?: string[];
  iconsMayBeNewer?: boolean;
  /** Paseo's own bundle-evaluator module. */
  evaluator: string;
};

const input: Input = JSON.parse(readFileSync(0, "utf8"));
const { side } = input;
const exit = process.exit.bind(process);
const result = {
  failures: [] as Note[],
  /** A module that the host lacks, if that ended the load. */
  unavailable: undefined as Note | undefined,
  noDefault: false,
  registered: [] as { method: string; name: string }[],
  ms: 0,
};

function save(...more: Note[]): void {
  const { icons, asked, warnings } = state;
  writeFileSync(input.resultFile, JSON.stringify({ ...result, icons, asked: [...asked], warnings: [...warnings, ...more] }));
}

function finish(): never {
  save();
  process.removeAllListeners("exit");
  return exit(0);
}

function describe(error: unknown, prefix: string, suffix = ""): Note {
  const { stack } = fieldsOf(error);
  return { text: `${prefix}: ${String(error).split("\n")[0]}${suffix}`, stack: typeof stack === "string" ? stack : undefined };
}

const pluginRequire = createRequire(`${input.dir}/`);

/** The plugin's copy of a library that Paseo supplies, if it is of the same major version. */
function installed(name: string): unknown {
  const major = { zod: "4.", react: "19." }[name.replace(/\/.*/, "")];
  try {
    if (major && pluginRequire(`${name.replace(/\/.*/, "")}/package.json`).version.startsWith(major)) return pluginRequire(name);
  } catch {}
  return undefined;
}

function hostRequire(name: string): unknown {
  if (input.hostModules.includes(name) || (side === "server" && name.startsWith("zod/")))
    return installed(name) ?? hostModule(name);
  if (side === "server" && isBuiltin(name)) return pluginRequire(name);
  // Paseo's Node can be newer than this one, and its install has its own packages.
  if (input.stubbed?.includes(name) || (side === "server" && /^(node:|@getpaseo\/)/.test(name))) return missingModule(name);
  const message = side === "client" ? `Module "${name}" is not available in plugin client code` : `Cannot find module '${name}'`;
  throw Object.assign(new Error(message), { unavailable: name });
}

const source = `${input.bundle}\n//# sourceURL=paseo-bundle.js`;
const evaluateWithPaseo = input.evaluator && (await import(pathToFileURL(input.evaluator).href)).evaluateBundle;

function load(): unknown {
  // biome-ignore lint/security/noGlobalEval: Paseo loads a bundle in just this way.
  return evaluateWithPaseo ? evaluateWithPaseo(source) : fieldsOf(globalThis.eval(source)(hostRequire)).default;
}

/** Lists every violation, by a second run in which none throws. */
function allViolations(): Note[] {
  const first = state.violations;
  Object.assign(state, { violations: [], collecting: true });
  try {
    const { context, lateViolations } = makeContext(side, side === "client" ? client : server);
    (load() as (context: unknown) => unknown)(context);
    state.violations.push(...lateViolations());
  } catch {}
  return [...first, ...state.violations];
}

function judgeThrow(error: unknown, stage: "bundle" | "contribution", usedStub: boolean): never {
  const text = String(error);
  const absent = [...state.absent].find(([name]) => error instanceof TypeError && text.split(/[^\w$]+/).includes(name));
  const unavailable = evaluateWithPaseo
    ? /^Error: Cannot find module '([^/.][^']*)'/.exec(text)?.[1]
    : fieldsOf(error).unavailable;
  const thrown = describe(error, `the ${stage} threw`);
  // No stub can make a name undefined.
  const mayBeStub = side === "client" && stage === "contribution" && usedStub && !(error instanceof ReferenceError);
  const doubt = excuse(error, side) || (mayBeStub ? "the host's modules are stubs here" : "");
  if (state.violations.some((violation) => text.includes(violation.text))) result.failures.push(...allViolations());
  else if (absent) result.failures.push({ ...thrown, text: absent[1] });
  else if (evaluateWithPaseo && /must default export a function/.test(text)) result.noDefault = true;
  else if (unavailable) {
    result.failures.push(thrown);
    result.unavailable = { ...thrown, text: String(unavailable) };
  } else if (doubt) state.warnings.push({ ...thrown, text: `${thrown.text} (Paseo may not see this: ${doubt})` });
  else result.failures.push(thrown);
  return finish();
}

function attempt<T>(stage: "bundle" | "contribution", work: () => T): T {
  const usesBefore = stubUses();
  try {
    return work();
  } catch (error) {
    return judgeThrow(error, stage, stubUses() > usesBefore);
  }
}

Object.assign(state, { version: input.version, knownIcons: new Set(input.icons), iconsMayBeNewer: input.iconsMayBeNewer });
isolate(input.home);
if (side === "client") watchGlobals();
process.exit = (code) => {
  result.failures.push(note(`it called process.exit(${code ?? ""})`));
  return finish();
};
// Paseo's child has a channel to the daemon.
if (side === "server") process.send = () => true;
for (const level of ["log", "info", "debug", "warn", "error"] as const) console[level] = () => {};
const late = (error: unknown) => state.warnings.push(describe(error, "after the contribution returned, it threw"));
process.on("uncaughtException", late).on("unhandledRejection", late);
Error.stackTraceLimit = 40;

const handles = watchHandles();
const { context, registrations, lateViolations } = makeContext(side, side === "client" ? client : server);
const began = process.hrtime.bigint();
const contribute = attempt("bundle", load);
if (typeof contribute !== "function") {
  result.noDefault = true;
  finish();
}
const cleanup = attempt("contribution", () => contribute(context));
result.ms = Number((process.hrtime.bigint() - began) / 1_000_000n);
result.registered = registrations().map(({ method, name }) => ({ method, name }));
result.failures.push(...lateViolations());
if (typeof cleanup !== "function") {
  const hint = cleanup instanceof Promise ? ", so it cannot be async" : "";
  result.failures.push({ text: `Plugin contribution must return a cleanup function${hint}` });
  finish();
}

await handles.quiet(50);
state.warnings.push(...state.violations.map((caught) => ({ ...caught, text: `Paseo refuses one registration: ${caught.text}` })));
// This stands if the cleanup never yields.
save({ text: "the cleanup did not finish" });
awaits.allowed = 100;
let cleaned = false;
(async () => cleanup())()
  .catch((error) => state.warnings.push(describe(error, "the cleanup threw")))
  .finally(() => {
    cleaned = true;
  });
await handles.quiet(2000, () => cleaned);
if (cleaned) {
  await handles.quiet(100);
  state.warnings.push(...handles.leaks());
} else if (!awaits.pending) state.warnings.push({ text: "the cleanup did not finish" });
finish();
