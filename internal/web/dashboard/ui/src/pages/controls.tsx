import { Play, RotateCw, Square } from "lucide-preact";
import { post } from "../api";
import { link } from "../live";
import { type Project, type Resource, resourcesOf } from "../model";
import { Button } from "../parts/Button";
import { toastError } from "../parts/toast";

function act(project: Project, action: "start" | "restart" | "stop", ids: string[]): void {
  post(`/ui/projects/${project.id}/act`, { action, ids }).catch(toastError);
}

/** apply is `paddock up -d`, for the revision of the file that the user has seen. */
export function apply(project: Project, revision: string, edits = ""): Promise<unknown> {
  return post(`/ui/projects/${project.id}/apply`, { revision, edits }).catch(toastError);
}

const canStop = (r: Resource) => r.started_at !== null || (r.state !== "stopped" && r.state !== "done");
const canStart = (r: Resource) => r.state === "stopped" || r.state === "asleep" || r.state === "crashed" || r.state === "blocked";

interface Props {
  project: Project;
  /** An application or a resource. */
  id: string;
  resources: Resource[];
  worded?: boolean;
}

export function Controls({ project, id, resources, worded }: Props) {
  const away = link.value !== "live";
  const startable = resources.filter((r) => r.enabled || r.id === id);
  const buttons = [
    {
      action: "start",
      word: "Start",
      icon: Play,
      possible: startable.some((r) => canStart(r) || (r.state === "done" && r.schedule !== "")),
    },
    { action: "restart", word: "Restart", icon: RotateCw, possible: startable.some((r) => r.state !== "stopped") },
    { action: "stop", word: "Stop", icon: Square, possible: resources.some(canStop) },
  ] as const;
  return (
    <span class={worded ? "row" : "row tight"}>
      {buttons.map(({ action, word, icon, possible }) => (
        <Button
          key={action}
          icon={icon}
          label={`${word} ${id}`}
          tone={worded ? undefined : "quiet"}
          disabled={away || !possible}
          onClick={() => act(project, action, [id])}
        >
          {worded && word}
        </Button>
      ))}
    </span>
  );
}

export function ProjectControls({ project }: { project: Project }) {
  const away = link.value !== "live";
  const resources = resourcesOf(project);
  const invalid = project.diagnostics.some((d) => d.severity === "error");
  return (
    <span class="row">
      <Button
        icon={Play}
        disabled={away || invalid || !resources.some((r) => r.enabled && canStart(r))}
        onClick={() => apply(project, project.revision)}
      >
        {project.status === "asleep" ? "Wake" : "Start all"}
      </Button>
      <Button icon={Square} disabled={away || !resources.some(canStop)} onClick={() => act(project, "stop", [])}>
        Stop all
      </Button>
    </span>
  );
}
