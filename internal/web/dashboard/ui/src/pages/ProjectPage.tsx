import { Plus, SquareTerminal } from "lucide-preact";
import { labelOf } from "../checkouts";
import { shortPath } from "../format";
import { openForm } from "../forms";
import { about, board } from "../live";
import { LogView } from "../logs/LogView";
import { type Project, type Resource, resourcesOf } from "../model";
import { Branch } from "../parts/Branch";
import { Button } from "../parts/Button";
import { Badge } from "../parts/State";
import { openTerminal } from "../terminal";
import { ProjectControls } from "./controls";
import { Data } from "./Data";
import { Graph } from "./Graph";
import { Missing } from "./Missing";
import { Pending } from "./Pending";
import { Tasks } from "./Tasks";
import { useTitle } from "./title";

export function AddButtons({ project }: { project: Project }) {
  return (
    <span class="row wrap tight">
      {(["application", "process", "cluster", "container", "dev_daemon"] as const).map((form) => (
        <Button key={form} icon={Plus} tone="quiet" onClick={() => openForm({ form, project })}>
          Add {form.replace("_", " ")}
        </Button>
      ))}
    </span>
  );
}

export function TerminalButton({ project, resources }: { project: Project; resources: Resource[] }) {
  if (!about.value?.terminals) return null;
  return (
    <Button icon={SquareTerminal} disabled={resources.length === 0} onClick={() => openTerminal(project, resources)}>
      Terminal
    </Button>
  );
}

function Whole({ project }: { project: Project }) {
  useTitle(labelOf(project));
  const resources = resourcesOf(project);
  return (
    <>
      <header class="row wrap">
        <h1 class="clip">{project.name}</h1>
        <Branch project={project} />
        <Badge state={project.status} />
        <code class="muted clip path">{shortPath(project.file)}</code>
        <ProjectControls project={project} />
        <TerminalButton project={project} resources={resources} />
      </header>
      <Pending project={project} always />
      <section class="panel" aria-label="Needs">
        <header>
          <h2>Needs</h2>
          <span class="muted">left to right, in the order of starting</span>
          <span class="push" />
          <AddButtons project={project} />
        </header>
        <Graph project={project} />
      </section>
      <Tasks project={project} />
      <Data project={project} />
      <LogView project={project.id} ids={resources.map((r) => r.id)} />
    </>
  );
}

export function ProjectPage({ id }: { id: string }) {
  const project = board.value?.projects.find((p) => p.id === id);
  return project ? <Whole key={id} project={project} /> : <Missing />;
}
