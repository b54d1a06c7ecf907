/** Prose shows a message of the supervisor, with its `commands` as code. */
export function Prose({ text }: { text: string }) {
  return <>{text.split(/`([^`\n]+)`/).map((part, i) => (i % 2 ? <code key={part}>{part}</code> : part))}</>;
}
