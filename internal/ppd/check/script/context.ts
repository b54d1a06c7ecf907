import { type Fields, fieldsOf, idPattern, isAboutUnknownName, type Method, matches, trimmed } from "./rules";
import { note, offers, refuse, state, unknown } from "./state";
import { fieldOf, isStub, stub } from "./stub";

export type Rules = {
  methods: Record<string, Method>;
  services: string[];
  afterSetup: (method: string, fields: Fields, claimed: Set<string>) => string[];
};

type Registration = { method: string; name: string; fields: Fields; stack?: string };

/** Makes the object that Paseo gives to a contribution. */
export function makeContext(side: string, rules: Rules) {
  const claimed = new Set<string>();
  const live = new Set<Registration>();

  function register(method: string, spec: Method, args: unknown[]): unknown {
    const fields = spec.from ? spec.from(...args) : fieldsOf(args[0]);
    const key = spec.key ?? "id";
    const given = spec.exact ? fieldOf(fields, key) : trimmed(fieldOf(fields, key));
    const name = isStub(given) ? "?" : String(given);
    const claims = isStub(given) ? [] : (spec.claims?.(name, fields) ?? [`${spec.what} ${name}`]);
    const broken = (value: Fields) =>
      spec.rule(value, "").flatMap((problem) => {
        const inPaseosWords = /^(Unknown|File panel) /.test(problem);
        const text = inPaseosWords ? problem : `${spec.what} ${name}: ${problem}`;
        return isAboutUnknownName(problem) ? unknown(text) : [text];
      });
    refuse([
      ...(matches(spec.pattern ?? idPattern, given) ? [] : [`Invalid ${spec.invalid ?? `${spec.what} ${key}`}: ${name}`]),
      ...(claims.some((claim) => claimed.has(claim)) ? [`Duplicate ${spec.duplicate ?? spec.what}: ${name}`] : []),
      ...broken(fields),
    ]);
    const registration = { method, name, fields, stack: note("").stack };
    live.add(registration);
    for (const claim of claims) claimed.add(claim);
    const remove = () => {
      if (live.delete(registration)) for (const claim of claims) claimed.delete(claim);
    };
    const update = (patch: Fields) => refuse(broken({ ...fields, button: { ...fieldsOf(fields.button), ...patch } }));
    return spec.returns ? spec.returns(remove, update) : remove;
  }

  const members: Fields = {};
  for (const name of rules.services) members[name] = stub();
  // Hermes shares a loop's variable among closures.
  Object.entries(rules.methods).forEach(([name, spec]) => {
    members[name] = (...args: unknown[]) => register(name, spec, args);
  });

  const context = new Proxy(members, {
    has: (_, name) => typeof name === "string" && name in members && offers(side, name),
    get(_, name) {
      if (typeof name === "symbol" || name === "then" || name === "toJSON") return undefined;
      if (name in members) return offers(side, name) ? members[name] : undefined;
      if (unknown(`${side}.${name} is unknown`).length === 0) return stub();
      state.absent.set(name, `${side}.${name} does not exist in Paseo ${state.version.name}`);
      return undefined;
    },
  });

  return {
    context,
    registrations: () => Array.from(live),
    /** What Paseo refuses once the contribution has returned. */
    lateViolations: () =>
      Array.from(live).flatMap(({ method, fields, stack }) =>
        rules.afterSetup(method, fields, claimed).map((text) => ({ text, stack })),
      ),
  };
}
