import type { State, Status } from "../model";

const tones: Record<State | Status, string> = {
  ready: "good",
  done: "finished",
  partial: "partial",
  waiting: "busy",
  starting: "busy",
  stopping: "busy",
  blocked: "bad",
  unhealthy: "bad",
  crashed: "bad",
  failed: "bad",
  stopped: "off",
  asleep: "off",
};

export const toneOf = (state: State | Status): string => tones[state];

/** Each tone has a shape of its own, so that colour is never the only sign. */
export function Dot({ state }: { state: State | Status }) {
  return <span class={`dot ${tones[state]}`} role="img" aria-label={state} title={state} />;
}

export function Badge({ state }: { state: State | Status }) {
  return <span class={`badge ${tones[state]}`}>{state}</span>;
}
