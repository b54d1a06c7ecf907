// What one evaluation is given, and what it learns. Hermes runs this too, so it has no classes.

/** A finding. Go turns the stack into a place in the source. */
export type Note = { text: string; stack?: string };

export type Version = {
  name: string;
  /** The features that this Paseo lacks, each with the release that brings it. */
  lacks: Record<string, string>;
  /** Set if this Paseo is newer than the rules: the newest release that they know. */
  beyond?: string;
};

export const state = {
  version: { name: "", lacks: {} } as Version,
  knownIcons: undefined as Set<string> | undefined,
  /** The app may have icons that the list lacks. Go warns of those. */
  iconsMayBeNewer: false,
  icons: [] as Note[],
  /** The features that the plugin depends on, or looked for. */
  asked: new Set<string>(),
  /** The names that the plugin read and this Paseo lacks, each with its explanation. */
  absent: new Map<string, string>(),
  violations: [] as Note[],
  warnings: [] as Note[],
  /** Paseo throws at the first violation. A second pass does not, to find the rest. */
  collecting: false,
  /** Why a throw may be the fault of a stub and not of the plugin. */
  doubt: "",
};

export const note = (text: string): Note => ({ text, stack: new Error().stack });

export function has(feature: string): boolean {
  state.asked.add(feature);
  return state.version.lacks[feature] === undefined;
}

/** Looks up a member such as client.addScreen, and remembers it if this Paseo lacks it. */
export function offers(owner: string, name: string): boolean {
  const feature = `${owner}.${name}`;
  if (has(feature)) return true;
  const since = state.version.lacks[feature];
  state.absent.set(name, `${feature} is undefined in Paseo ${state.version.name}; require ">=${since}", or test for it first`);
  return false;
}

export function refuse(problems: string[]): void {
  if (problems.length === 0) return;
  state.violations.push(...problems.map(note));
  if (!state.collecting) throw new Error(problems[0]);
}

/** Refuses a name, key or choice that the rules do not know, unless Paseo is newer than they are. */
export function unknown(problem: string): string[] {
  if (!state.version.beyond) return [problem];
  state.warnings.push(note(`${problem}; the rules end at Paseo ${state.version.beyond}, and ${state.version.name} may allow it`));
  return [];
}
