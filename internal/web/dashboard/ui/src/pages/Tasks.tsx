import { Play } from "lucide-preact";
import { about, link } from "../live";
import type { Project } from "../model";
import { Button } from "../parts/Button";
import { runTask } from "../terminal/sessions";

export function Tasks({ project }: { project: Project }) {
  if (project.tasks.length === 0 || !about.value?.terminals) return null;
  return (
    <section class="panel" aria-label="Tasks">
      <header>
        <h2>Tasks</h2>
        {project.tasks.map(({ name, description }) => (
          <span key={name} title={description}>
            <Button icon={Play} tone="quiet" disabled={link.value !== "live"} onClick={() => runTask(project, name)}>
              {name}
            </Button>
          </span>
        ))}
      </header>
    </section>
  );
}
