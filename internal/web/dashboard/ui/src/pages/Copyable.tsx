import { Copy } from "lucide-preact";
import { Button } from "../parts/Button";
import { toast, toastError } from "../parts/toast";

export function Copyable({ name, text }: { name: string; text: string }) {
  const copy = () => navigator.clipboard.writeText(text).then(() => toast("Copied."), toastError);
  return (
    <>
      <dt>{name}</dt>
      <dd class="row">
        <code>{text}</code>
        <Button icon={Copy} label={`Copy: ${name}`} tone="quiet" onClick={copy} />
      </dd>
    </>
  );
}
