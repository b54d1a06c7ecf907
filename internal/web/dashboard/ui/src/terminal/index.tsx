import "@xterm/xterm/css/xterm.css";
import "./terminal.css";
import { ChevronDown, ChevronUp, Maximize2, Minimize2, Plus, SquareTerminal, X } from "lucide-preact";
import { useEffect, useRef } from "preact/hooks";
import { useLocation } from "preact-iso/router";
import { labelOf } from "../checkouts";
import { shortPath } from "../format";
import { board, link } from "../live";
import { resourcesOf } from "../model";
import { Button } from "../parts/Button";
import { Chooser, openTerminal } from "./Chooser";
import { Screen } from "./Screen";
import { close, current, dock, isToggle, type Session, sessions, show } from "./sessions";

export { openTerminal };

function Tab({ session }: { session: Session }) {
  const title = session.resource || session.task;
  const alike = sessions.value.filter((s) => (s.resource || s.task) === title && s.project === session.project);
  const project = board.value?.projects.find((p) => p.id === session.project);
  const owner = project && sessions.value.some((s) => s.project !== session.project) ? `${labelOf(project)}: ` : "";
  const name = owner + (alike[0] === session ? title : `${title} (${alike.indexOf(session) + 1})`);
  const isCurrent = session === current.value && dock.value !== "hidden";
  const tab = useRef<HTMLLIElement>(null);
  useEffect(() => {
    if (isCurrent) tab.current?.scrollIntoView({ block: "nearest", inline: "nearest" });
  }, [isCurrent]);
  return (
    <li ref={tab} class={session.exit?.success === false ? "row tight ended" : "row tight"} aria-current={isCurrent || undefined}>
      <Button icon={SquareTerminal} tone="quiet" onClick={() => show(session)}>
        {name}
      </Button>
      <Button icon={X} label={`Close the terminal of ${name}`} tone="quiet" onClick={() => close(session.id)} />
    </li>
  );
}

function toggle(): void {
  if (dock.value !== "hidden") dock.value = "hidden";
  else if (current.value) show(current.value);
}

function Dock({ session }: { session: Session }) {
  const project = board.value?.projects.find((p) => p.id === session.project);
  const hidden = dock.value === "hidden";
  const full = dock.value === "full";
  useEffect(() => {
    const onKey = (event: KeyboardEvent) => isToggle(event) && toggle();
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);
  // The page that a link leads to must be seen.
  const { path } = useLocation();
  const lastPath = useRef(path);
  useEffect(() => {
    if (dock.value === "full" && path !== lastPath.current) dock.value = "half";
    lastPath.current = path;
  }, [path]);
  const resize = () => {
    dock.value = full ? "half" : "full";
    show(session);
  };
  return (
    <section class={`dock ${dock.value}`} aria-label="Terminals">
      <header class="row tight">
        <ul class="row tight">
          {sessions.value.map((s) => (
            <Tab key={s.id} session={s} />
          ))}
        </ul>
        <Button
          icon={Plus}
          label="New terminal"
          tone="quiet"
          disabled={!project || link.value !== "live"}
          onClick={() => project && openTerminal(project, resourcesOf(project))}
        />
        <code class="muted clip" title={session.dir}>
          {!hidden && shortPath(session.dir)}
        </code>
        <Button
          icon={full ? Minimize2 : Maximize2}
          label={full ? "Share the window" : "Fill the window"}
          tone="quiet"
          onClick={resize}
        />
        <Button
          icon={hidden ? ChevronUp : ChevronDown}
          label={`${hidden ? "Show" : "Hide"} the terminals (Ctrl+\`)`}
          tone="quiet"
          onClick={toggle}
        />
      </header>
      {/* They stay connected while hidden, or their shells would count as abandoned. */}
      <div class="screens">
        {sessions.value.map((s) => (
          <Screen key={s.id} session={s} shown={s === session && !hidden} />
        ))}
      </div>
    </section>
  );
}

export function TerminalDock() {
  return (
    <>
      {current.value && <Dock session={current.value} />}
      <Chooser />
    </>
  );
}
