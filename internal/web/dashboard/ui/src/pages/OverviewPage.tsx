import "./pages.css";
import { Database, Plus } from "lucide-preact";
import { familiesOf, labelOf } from "../checkouts";
import { shortPath } from "../format";
import { openForm } from "../forms";
import { board } from "../live";
import { type Application, nameOf, type Project } from "../model";
import { Branch } from "../parts/Branch";
import { Button } from "../parts/Button";
import { Prose } from "../parts/Prose";
import { Badge, Dot, toneOf } from "../parts/State";
import { Controls, ProjectControls } from "./controls";
import { Favicons } from "./Favicon";
import { Pending } from "./Pending";
import { PortLinks } from "./PortLinks";
import { AddButtons } from "./ProjectPage";
import { useTitle } from "./title";

function Card({ project, application }: { project: Project; application: Application }) {
  return (
    <article class={`panel card ${application.status}`} aria-label={application.name}>
      <header>
        {application.kind === "postgres" && <Database aria-label="PostgreSQL" />}
        <Favicons project={project} application={application} />
        <h3 class="clip">
          <a href={`/applications/${application.id}`}>{application.name}</a>
        </h3>
        <Badge state={application.status} />
        <span class="push" />
        <Controls project={project} id={application.name} resources={application.resources} />
      </header>
      {application.description && <p class="muted clip">{application.description}</p>}
      {application.resources.length === 0 && <p class="muted">No processes yet.</p>}
      {application.resources.map((resource) => (
        <div key={resource.id}>
          <div class="row">
            <Dot state={resource.state} />
            <span class="clip name">{nameOf(resource.id)}</span>
            {resource.state !== "ready" && (
              <span class="muted">{resource.state === "stopped" && !resource.enabled ? "disabled" : resource.state}</span>
            )}
            <span class="push" />
            <PortLinks resource={resource} />
          </div>
          {toneOf(resource.state) === "bad" && <p class="why">{resource.last_error || <Prose text={resource.reason ?? ""} />}</p>}
        </div>
      ))}
    </article>
  );
}

function Section({ project, name }: { project: Project; name: string }) {
  return (
    <section class="project" aria-label={labelOf(project)}>
      <header class="row wrap">
        <h2 class="clip">
          <a href={`/projects/${project.id}`}>{name}</a>
        </h2>
        <Branch project={project} />
        <code class="muted clip path">{shortPath(project.path)}</code>
        <ProjectControls project={project} />
      </header>
      <Pending project={project} />
      {project.applications.length === 0 && <AddButtons project={project} />}
      <div class="cards">
        {project.applications.map((application) => (
          <Card key={application.id} project={project} application={application} />
        ))}
      </div>
    </section>
  );
}

export function OverviewPage() {
  useTitle("Overview");
  const projects = board.value?.projects ?? [];
  const add = (
    <Button icon={Plus} tone={projects.length ? undefined : "primary"} onClick={() => openForm({ form: "project" })}>
      Add project
    </Button>
  );
  if (projects.length === 0) {
    return (
      <section class="welcome">
        <h1>No projects yet</h1>
        <p class="muted">
          Run <code>paddock up</code> or <code>paddock open</code> beside a <code>paddock.yaml</code>, or pick a folder here.
        </p>
        {add}
      </section>
    );
  }
  return (
    <>
      <header class="row">
        <h1>Overview</h1>
        <span class="push" />
        {add}
      </header>
      {familiesOf(projects).flatMap((family) =>
        family.projects.map((project) => <Section key={project.id} project={project} name={family.name} />),
      )}
    </>
  );
}
