import { signal } from "@preact/signals";
import { X } from "lucide-preact";
import { messageOf, noAnswer } from "../api";
import { link } from "../live";
import { Button } from "./Button";
import { Prose } from "./Prose";

interface Toast {
  text: string;
  bad: boolean;
}

const shownFor = 4000;
const toasts = signal<Toast[]>([]);

function dismiss(gone: Toast): void {
  toasts.value = toasts.value.filter((t) => t !== gone);
}

link.subscribe((state) => {
  if (state === "live") toasts.value = toasts.peek().filter((t) => t.text !== noAnswer);
});

function show(added: Toast): Toast {
  toasts.value = [...toasts.value.filter((t) => t.text !== added.text).slice(-3), added];
  return added;
}

export function toast(text: string): void {
  const shown = show({ text, bad: false });
  setTimeout(() => dismiss(shown), shownFor);
}

/** An error stays until it is dismissed. */
export function toastError(error: unknown): void {
  show({ text: messageOf(error), bad: true });
}

export function Toasts() {
  return (
    <div class="toasts" role="status">
      {toasts.value.map((t) => (
        <div key={t.text} class={t.bad ? "toast bad" : "toast"}>
          <p>
            <Prose text={t.text} />
          </p>
          <Button icon={X} label="Dismiss" tone="quiet" onClick={() => dismiss(t)} />
        </div>
      ))}
    </div>
  );
}
