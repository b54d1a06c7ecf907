// The vocabulary in which client.ts and server.ts state Paseo's registration rules.
import { has, note, state } from "./state";
import { fieldOf, isStub } from "./stub";

export type Fields = Record<string, unknown>;

/** Returns what is wrong with the value at a path. */
export type Rule = (value: unknown, path: string) => string[];

export type Method = {
  /** What it registers, in Paseo's words. */
  what: string;
  /** Turns the arguments into fields, if they are not one object. */
  from?: (...args: unknown[]) => Fields;
  /** The field that names it; id by default. */
  key?: string;
  pattern?: RegExp;
  /** Paseo does not trim the name. */
  exact?: boolean;
  /** Paseo's words for a bad name, and for a repeated one. */
  invalid?: string;
  duplicate?: string;
  /** What it takes up until it is removed; `what` and its name by default. */
  claims?: (name: string, fields: Fields) => string[];
  rule: Rule;
  returns?: (remove: () => void, update: (patch: Fields) => void) => unknown;
};

export const idPattern = /^[a-z][a-z0-9-]*$/;
export const namePattern = /^[a-z][a-z0-9._-]*$/;

export const trimmed = (value: unknown) => (typeof value === "string" ? value.trim() : value);
export const matches = (pattern: RegExp, value: unknown) => isStub(value) || (typeof value === "string" && pattern.test(value));
export const fieldsOf = (value: unknown): Fields => Object(value ?? {});

export const must =
  (want: string, test: (value: unknown) => boolean): Rule =>
  (value, path) =>
    isStub(value) || test(value) ? [] : [`${path} must be ${want}`];

export const optional =
  (rule: Rule): Rule =>
  (value, path) =>
    value === undefined ? [] : rule(value, path);

export const all =
  (...rules: Rule[]): Rule =>
  (value, path) =>
    rules.flatMap((rule) => rule(value, path));

export const shape =
  (rules: Record<string, Rule>): Rule =>
  (value, path) =>
    isStub(value)
      ? []
      : Object.entries(rules).flatMap(([key, rule]) => rule(fieldOf(fieldsOf(value), key), path ? `${path}.${key}` : key));

export const exactly = (rules: Record<string, Rule>): Rule =>
  all(shape(rules), (value, path) =>
    Object.keys(fieldsOf(value)).flatMap((key) => (key in rules ? [] : [`${path || "it"} has the unknown key ${key}`])),
  );

export const listOf =
  (rule: Rule): Rule =>
  (value, path) =>
    Array.isArray(value) ? value.flatMap((item, i) => rule(item, `${path}[${i}]`)) : must("an array", () => false)(value, path);

export const oneOf =
  (...choices: string[]): Rule =>
  (value, path) => {
    const problems = must(`one of ${choices.join(", ")}`, () => choices.includes(value as string))(value, path);
    return typeof value === "string" ? problems.map((problem) => `${problem}, not "${value}"`) : problems;
  };

/** Whether a problem is a key that exactly() does not know, or a value that oneOf() does not. A newer Paseo may add those. */
export const isAboutUnknownName = (problem: string) => / has the unknown key | must be one of .*, not "/.test(problem);

/** A key that is optional from the release that brings a feature, and refused before it. */
export const addedWith = (feature: string, rule: Rule): Rule =>
  optional((value, path) => (has(feature) ? rule(value, path) : [`${path} needs Paseo ${state.version.lacks[feature]}`]));

/** Allows more from the release that brings a feature. */
export const orWith =
  (feature: string, test: (value: unknown) => boolean, rule: Rule): Rule =>
  (value, path) => {
    if (isStub(value) || !test(value)) return rule(value, path);
    return has(feature) ? [] : rule(value, path).map((problem) => `${problem} before Paseo ${state.version.lacks[feature]}`);
  };

export const isComponent = (value: unknown) => typeof value === "function" || "$$typeof" in fieldsOf(value);

export const anything: Rule = () => [];
export const string = must("a string", (value) => typeof value === "string");
export const text = must("a non-blank string", (value) => typeof value === "string" && value.trim() !== "");
export const boolean = must("true or false", (value) => typeof value === "boolean");
export const callback = must("a function", (value) => typeof value === "function");
export const component = must("a component", isComponent);
export const plainComponent = must("a plain function, which memo() and forwardRef() do not give", (v) => typeof v === "function");
export const id = must("a lower-case letter, then such letters, digits and dashes", (value) => matches(idPattern, value));

export const lucideName: Rule = (value, path) => {
  const problems = text(value, path);
  if (problems.length > 0 || isStub(value)) return problems;
  const name = String(value).trim();
  state.icons.push(note(name));
  const isKnown = state.knownIcons?.has(name) ?? true;
  return isKnown || (state.iconsMayBeNewer && /^[A-Z][A-Za-z0-9]*$/.test(name)) ? [] : [`Unknown Lucide icon: ${name}`];
};

const svgFaults: [RegExp, string][] = [
  [/^(?!<svg[\s>])/i, "must start with <svg"],
  [/<(script|style|foreignObject)[\s>]/i, "must have no script, style or foreignObject element"],
  [/\son[a-z0-9_-]*\s*=/i, "must have no event handler"],
  [/javascript\s*:/i, "must have no javascript: URL"],
  [/\s(xlink:)?href\s*=(?!\s*["']?#)/i, "must have no href that does not start with #"],
];

export const svg: Rule = (value, path) => {
  if (isStub(value)) return [];
  const markup = String(value).trim();
  const bytes = encodeURIComponent(markup).replace(/%../g, "x").length;
  const faults = svgFaults.filter(([pattern]) => pattern.test(markup)).map(([, fault]) => fault);
  return faults.concat(bytes > 65536 ? ["must be at most 64 KiB"] : []).map((fault) => `${path} ${fault}`);
};
