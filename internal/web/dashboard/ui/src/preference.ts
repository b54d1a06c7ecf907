import { effect, type Signal, signal } from "@preact/signals";

/** A choice that this browser remembers. */
export function preference<Value extends string>(name: string, fallback: Value): Signal<Value> {
  const key = `paddock.${name}`;
  const choice = signal((localStorage.getItem(key) as Value | null) ?? fallback);
  effect(() => localStorage.setItem(key, choice.value));
  return choice;
}

export const theme = preference<"system" | "light" | "dark">("theme", "system");

effect(() => {
  document.documentElement.dataset.theme = theme.value;
});
