import type { LucideIcon } from "lucide-preact";
import type { ComponentChildren } from "preact";
import "./parts.css";

interface Props {
  icon?: LucideIcon;
  /** The accessible name and tooltip, for a button whose text does not say enough. */
  label?: string;
  tone?: "primary" | "danger" | "quiet";
  type?: "button" | "submit";
  disabled?: boolean;
  pressed?: boolean;
  onClick?: () => void;
  children?: ComponentChildren;
}

export function Button({ icon: Icon, label, tone, type = "button", disabled, pressed, onClick, children }: Props) {
  return (
    <button
      type={type}
      class={`button ${tone ?? ""} ${children ? "" : "bare"}`}
      aria-label={label}
      title={label}
      aria-pressed={pressed}
      // The disabled attribute would drop the focus of whoever has just pressed it.
      aria-disabled={disabled || undefined}
      onClick={disabled ? (event) => event.preventDefault() : onClick}
    >
      {Icon && <Icon aria-hidden />}
      {children}
    </button>
  );
}
