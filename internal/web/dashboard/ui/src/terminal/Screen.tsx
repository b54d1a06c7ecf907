import type { Terminal } from "@xterm/xterm";
import { useEffect, useRef, useState } from "preact/hooks";
import { toastError } from "../parts/toast";
import { isToggle, type Session, wantsFocus } from "./sessions";
import { wire } from "./wire";

export function Screen({ session, shown }: { session: Session; shown: boolean }) {
  const host = useRef<HTMLDivElement>(null);
  const [terminal, setTerminal] = useState<Terminal | null>(null);
  useEffect(() => {
    let stop: (() => void) | undefined;
    let wanted = true;
    import("./emulator").then(({ emulate }) => {
      if (!wanted || !host.current) return;
      const emulator = emulate(host.current, isToggle);
      const disconnect = wire(emulator.terminal, session.id);
      setTerminal(emulator.terminal);
      stop = () => {
        disconnect();
        emulator.dispose();
      };
    }, toastError);
    return () => {
      wanted = false;
      stop?.();
    };
  }, [session.id]);

  const takesFocus = shown && wantsFocus.value === session.id;
  useEffect(() => {
    if (!takesFocus || !terminal) return;
    wantsFocus.value = null;
    terminal.focus();
  }, [takesFocus, terminal]);

  return (
    <div class="screen" inert={!shown}>
      <div ref={host} class="emulator" />
      {session.exit && (
        <p class={session.exit.success ? "notice" : "notice bad"}>
          The {session.task ? "task" : "shell"} {session.exit.text}.
        </p>
      )}
    </div>
  );
}
