import { state } from "./state";

const stubs = new WeakSet<object>();
const maxReads = 2_000_000;
let reads = 0;
let strings = 0;
let calls = 0;

/** Rises with each read or call of a stub. */
export const stubUses = () => reads + calls;

/** An awaited stub stays pending, since a loop over pages of stubs would never end. A cleanup gets some answers. */
export const awaits = { allowed: 0, pending: false };

/** Whether a value came from a stub, so that no rule can judge it. */
export const isStub = (value: unknown): boolean =>
  typeof value === "string" ? /hoststub\d/.test(value) : stubs.has(value as object);

/** The one key that a stub gives to an object into which it is spread. */
const spread = Symbol("spread");

/** Reads a field, which a stub that was spread into the object may have been meant to supply. */
export function fieldOf(object: Record<string, unknown>, key: string): unknown {
  return object[key] === undefined && spread in object ? stub() : object[key];
}

function doubt(): void {
  state.doubt ||= "it used a value from a stub of the host";
}

function then(resolve?: (value: unknown) => unknown): unknown {
  if (awaits.allowed-- > 0)
    return Promise.resolve(stub((key) => (key === "then" ? { value: undefined } : undefined))).then(resolve);
  awaits.pending = true;
  return stub();
}

function member(key: string | symbol): unknown {
  if (++reads % maxReads === 0) {
    doubt();
    throw new Error("a loop over stubs does not end");
  }
  switch (key) {
    case "then":
      return then;
    case "length":
      return 0;
    case "toString":
    case "toJSON":
    case Symbol.toPrimitive:
      return (hint: string) => {
        doubt();
        return hint === "number" ? 0 : `hoststub${++strings}`;
      };
    case Symbol.iterator:
      doubt();
      return () => [][Symbol.iterator]();
    case Symbol.asyncIterator:
      return () => ({ next: () => new Promise(() => {}) });
    case "parse":
    case "safeParse":
    case "options":
    case "shape":
      doubt();
  }
  return typeof key === "symbol" ? undefined : stub();
}

type Lookup = (key: string) => { value: unknown } | undefined;

/** Stands for anything: it can be called, constructed, extended, read and awaited. */
export function stub(lookup?: Lookup): unknown {
  const written = new Map<string | symbol, unknown>();
  const get = (_: unknown, key: string | symbol) => {
    if (written.has(key)) return written.get(key);
    const found = typeof key === "string" ? lookup?.(key) : undefined;
    return found ? found.value : member(key);
  };
  // A bound function has no prototype key. With no name either, the stub can be frozen.
  const target = Object.assign(function hoststub() {}.bind(null), { [spread]: undefined });
  Reflect.deleteProperty(target, "name");
  const self: object = new Proxy(target, {
    get,
    set: (_, key, value) => Boolean(written.set(key, value)),
    apply() {
      calls++;
      return stub();
    },
    construct: (_, __, made) => (made === self ? stub() : Object.create(made.prototype)),
    // esbuild's interop copies own keys only, but it keeps the prototype.
    getPrototypeOf: () => (Object.isExtensible(target) ? new Proxy({}, { get }) : Function.prototype),
  });
  stubs.add(self);
  return self;
}

/** A module with some real exports, and a stub for any other that is offered. */
export function stubModule(exports: Record<string, unknown> = {}, offered = (_name: string) => true): unknown {
  const self: unknown = stub((key) => {
    if (key === "default") return { value: self };
    if (key === "then" || !offered(key)) return { value: undefined };
    return Object.keys(exports).includes(key) ? { value: exports[key] } : undefined;
  });
  return self;
}
