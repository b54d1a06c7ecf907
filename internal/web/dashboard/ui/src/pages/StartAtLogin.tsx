import type { ComponentChildren } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { get, post } from "../api";
import { shortPath } from "../format";
import { about, board } from "../live";
import type { Project } from "../model";
import { Button } from "../parts/Button";
import { Prose } from "../parts/Prose";
import { toastError } from "../parts/toast";
import { Copyable } from "./Copyable";

interface Choice {
  id: string;
  whole: boolean;
  ids: string[];
}

interface AtLogin {
  enabled: boolean;
  entry: { path: string; start_now: string; log: string } | null;
  projects: Choice[];
  warnings: string[];
  problem: string;
  stale_entry: boolean;
}

interface CheckProps {
  checked: boolean;
  onChange: (checked: boolean) => void;
  children: ComponentChildren;
}

function Check({ checked, onChange, children }: CheckProps) {
  return (
    <label class="row">
      <input type="checkbox" checked={checked} onChange={(event) => onChange(event.currentTarget.checked)} />
      {children}
    </label>
  );
}

interface ChoiceProps {
  project: Project;
  choice?: Choice;
  choose: (ids: string[], chosen: boolean) => void;
}

function ProjectChoice({ project, choice, choose }: ChoiceProps) {
  const named = choice?.ids ?? [];
  // The command can also choose one process, and a chosen name can have left the file.
  const names = new Set([...project.applications.map((a) => a.name), ...named]);
  return (
    <fieldset class="row wrap" aria-label={project.name}>
      <Check checked={choice?.whole ?? false} onChange={(chosen) => choose([], chosen)}>
        <span>
          <b>All of {project.name}</b> <span class="muted">{shortPath(project.path)}</span>
        </span>
      </Check>
      {[...names]
        .filter((name) => !choice?.whole || named.includes(name))
        .map((name) => (
          <Check key={name} checked={named.includes(name)} onChange={(chosen) => choose([name], chosen)}>
            {name}
          </Check>
        ))}
    </fieldset>
  );
}

export function StartAtLogin() {
  const [state, setState] = useState<AtLogin>();
  const queue = useRef<Promise<unknown>>(Promise.resolve());
  // One request at a time, so that the last answer is the newest. A failure redraws the boxes as they were.
  function ask(request: () => Promise<AtLogin>): void {
    queue.current = queue.current.then(request).then(setState, (error) => {
      toastError(error);
      setState((last) => last && { ...last });
    });
  }
  const projects = board.value?.projects ?? [];
  useEffect(() => ask(() => get("/ui/autostart")), [about.value, projects.map((p) => p.id + p.revision).join()]);
  if (!state) return null;
  const turn = (enabled: boolean) => ask(() => post("/ui/autostart", { enabled }));
  return (
    <section class="panel at-login">
      <header>
        <Check checked={state.enabled} onChange={turn}>
          <h2>Start at login</h2>
        </Check>
        <span class="muted">from the next login; nothing starts or stops now</span>
        {state.stale_entry && (
          <span class="push">
            <Button onClick={() => turn(true)}>Write the entry again</Button>
          </span>
        )}
      </header>
      {state.problem && (
        <p class="notice bad" role="alert">
          <Prose text={state.problem} />
        </p>
      )}
      {state.warnings
        .filter((text) => text !== state.problem)
        .map((text) => (
          <p key={text} class="notice">
            <Prose text={text} />
          </p>
        ))}
      {state.entry && (
        <dl>
          <Copyable name="Entry" text={state.entry.path} />
          <Copyable name="Start now" text={state.entry.start_now} />
          <Copyable name="Log" text={state.entry.log} />
        </dl>
      )}
      <p class="muted">
        <Prose text="What you tick comes up with paddock, along with what it needs. A login lacks your shell's `PATH` and variables, so those of the last `up` or `open` are kept, secrets included, in a file that only you can read." />
      </p>
      {projects.map((project) => (
        <ProjectChoice
          key={project.id}
          project={project}
          choice={state.projects.find((choice) => choice.id === project.id)}
          choose={(ids, chosen) => ask(() => post(`/ui/projects/${project.id}/autostart`, { ids, chosen }))}
        />
      ))}
    </section>
  );
}
