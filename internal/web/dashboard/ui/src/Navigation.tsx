import { LayoutGrid, Network, Settings } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useLocation } from "preact-iso/router";
import { familiesOf, labelOf } from "./checkouts";
import { board } from "./live";
import type { Project } from "./model";
import { Branch } from "./parts/Branch";
import { Dot } from "./parts/State";

function Item({ href, children }: { href: string; children: ComponentChildren }) {
  return (
    <a href={href} aria-current={useLocation().path === href ? "page" : undefined}>
      {children}
    </a>
  );
}

function Section({ project, children }: { project: Project; children: ComponentChildren }) {
  return (
    <section title={project.path}>
      <Item href={`/projects/${project.id}`}>{children}</Item>
      {project.applications.map((application) => (
        <Item key={application.id} href={`/applications/${application.id}`}>
          <Dot state={application.status} />
          <span class="clip">{application.name}</span>
        </Item>
      ))}
    </section>
  );
}

export function Navigation() {
  return (
    <nav class="navigation">
      <a class="brand" href="/" aria-label="Paddock">
        <img src="/assets/icon.svg" alt="" />
        <span>Paddock</span>
      </a>
      <Item href="/">
        <LayoutGrid aria-hidden /> Overview
      </Item>
      <Item href="/ports">
        <Network aria-hidden /> Ports
      </Item>
      <Item href="/settings">
        <Settings aria-hidden /> Settings
      </Item>
      {familiesOf(board.value?.projects ?? []).map(({ key, name, projects }) => (
        <section key={key} class="family">
          {projects.length > 1 && <b class="clip">{name}</b>}
          {projects.map((project) => (
            <Section key={project.id} project={project}>
              {projects.length > 1 ? (
                <Branch project={project} />
              ) : (
                <b class="clip end">
                  <bdi>{labelOf(project)}</bdi>
                </b>
              )}
            </Section>
          ))}
        </section>
      ))}
    </nav>
  );
}
