import { LayoutGrid, Network, Settings } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useLocation } from "preact-iso/router";
import { board } from "./live";
import { Dot } from "./parts/State";

function Item({ href, children }: { href: string; children: ComponentChildren }) {
  return (
    <a href={href} aria-current={useLocation().path === href ? "page" : undefined}>
      {children}
    </a>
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
      {board.value?.projects.map((project) => (
        <section key={project.id} title={project.path}>
          <Item href={`/projects/${project.id}`}>
            <b class="clip">{project.name}</b>
          </Item>
          {project.applications.map((application) => (
            <Item key={application.id} href={`/applications/${application.id}`}>
              <Dot state={application.status} />
              <span class="clip">{application.name}</span>
            </Item>
          ))}
        </section>
      ))}
    </nav>
  );
}
