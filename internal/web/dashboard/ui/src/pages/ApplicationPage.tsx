import { Pencil, Plus } from "lucide-preact";
import { labelOf } from "../checkouts";
import { openForm } from "../forms";
import { board } from "../live";
import { LogView } from "../logs/LogView";
import type { Application, Project } from "../model";
import { Button } from "../parts/Button";
import { Badge } from "../parts/State";
import { SqlConsole } from "../sql";
import { Controls } from "./controls";
import { Favicons } from "./Favicon";
import { Missing } from "./Missing";
import { Pending } from "./Pending";
import { TerminalButton } from "./ProjectPage";
import { ResourceRow } from "./ResourceRow";
import { useTitle } from "./title";

function Whole({ project, application }: { project: Project; application: Application }) {
  const { name, resources } = application;
  const isGroup = application.kind === "application";
  useTitle(`${name} · ${labelOf(project)}`);
  return (
    <>
      <header class="row wrap">
        <Favicons project={project} application={application} />
        <h1 class="clip">
          <a class="muted clip" href={`/projects/${project.id}`}>
            {labelOf(project)}
          </a>
          <span class="muted"> / </span>
          {name}
        </h1>
        <Badge state={application.status} />
        <span class="muted clip path">{application.description}</span>
        {isGroup && <Controls project={project} id={name} resources={resources} worded />}
        <TerminalButton project={project} resources={resources} />
      </header>
      <Pending project={project} />
      <section class="panel" aria-label="Processes">
        {isGroup && (
          <header>
            <h2>Processes</h2>
            <span class="row tight push">
              <Button icon={Plus} tone="quiet" onClick={() => openForm({ form: "process", project, application: name })}>
                Add process
              </Button>
              <Button
                icon={Pencil}
                label={`Edit ${name}`}
                tone="quiet"
                onClick={() => openForm({ form: "application", project, name })}
              />
            </span>
          </header>
        )}
        {resources.length === 0 && <p class="empty">No processes yet.</p>}
        {resources.map((resource) => (
          <ResourceRow key={resource.id} project={project} resource={resource} />
        ))}
      </section>
      {resources.map((r) => r.kind === "postgres" && <SqlConsole key={r.id} project={project} resource={r} />)}
      <LogView project={project.id} application={name} ids={resources.map((r) => r.id)} />
    </>
  );
}

export function ApplicationPage({ id }: { id: string }) {
  const project = board.value?.projects.find((p) => id.startsWith(`${p.id}:`));
  const application = project?.applications.find((a) => a.id === id);
  return project && application ? <Whole key={id} project={project} application={application} /> : <Missing />;
}
