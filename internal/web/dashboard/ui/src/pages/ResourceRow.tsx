import { Pencil } from "lucide-preact";
import { bytes, count, duration, moment, shortPath } from "../format";
import { type FormRequest, openForm } from "../forms";
import { board } from "../live";
import { nameOf, type Project, pageOf, type Resource } from "../model";
import { Button } from "../parts/Button";
import { Prose } from "../parts/Prose";
import { Badge, toneOf } from "../parts/State";
import { samplesKept, usageOf } from "../usage";
import { Controls } from "./controls";
import { PortLinks } from "./PortLinks";

interface Props {
  project: Project;
  resource: Resource;
}

/** The scale reaches at least `ceiling`, so that the noise of an idle process stays flat. */
function Sparkline({ name, values, ceiling, text }: { name: string; values: number[]; ceiling: number; text: string }) {
  const most = Math.max(ceiling, ...values) * 1.15;
  const first = samplesKept - values.length;
  const points = values.map((value, i) => `${first + i + 1},${(17 - (value / most) * 16).toFixed(1)}`).join(" ");
  return (
    <span class="spark" title={`${name}, over the last minute`}>
      <svg viewBox={`0 0 ${samplesKept} 18`} role="img" aria-label={name}>
        <polygon points={`${first + 1},18 ${points} ${samplesKept},18`} />
        <polyline points={points} />
      </svg>
      {text}
    </span>
  );
}

function formFor({ project, resource }: Props): FormRequest | undefined {
  const { kind } = resource;
  const id = resource.replica_of || resource.id;
  if (kind === "postgres") return { form: "cluster", project, name: id };
  if (kind === "container" || kind === "dev_daemon") return { form: kind, project, name: id };
  if (kind !== "process") return undefined;
  return { form: "process", project, name: nameOf(id), application: id.includes("/") ? id.split("/")[0] : undefined };
}

function Facts({ project, resource }: Props) {
  const now = Date.parse(board.value?.time ?? "");
  return (
    <div class="facts muted">
      {resource.dir && (
        <code class="clip" title={resource.dir}>
          {shortPath(resource.dir)}
        </code>
      )}
      {resource.started_at && resource.pid !== null && <span>pid {resource.pid}</span>}
      {resource.started_at && <span>up {duration(now - Date.parse(resource.started_at))}</span>}
      {resource.restarts > 0 && <span>{count(resource.restarts, "restart")}</span>}
      {resource.schedule && <code>{resource.schedule}</code>}
      {resource.next_run && resource.state !== "done" && <span>next at {moment(resource.next_run)}</span>}
      {resource.needs.length > 0 && (
        <span>
          needs{" "}
          {resource.needs.map((id, i) => (
            <span key={id}>
              {i > 0 && ", "}
              <a href={pageOf(project, id)}>{id}</a>
            </span>
          ))}
        </span>
      )}
    </div>
  );
}

export function ResourceRow({ project, resource }: Props) {
  const usage = usageOf(project, resource);
  const form = formFor({ project, resource });
  const tags = [
    resource.kind === "container" && "container",
    resource.lent && "lent",
    resource.shared && "shared",
    resource.job && "job",
    resource.optional && "optional",
    !resource.enabled && "disabled",
  ].filter(Boolean);
  return (
    <article class="resource" aria-label={resource.id} data-state={resource.state}>
      <div class="row wrap">
        <h2 class="clip" title={resource.description || resource.id}>
          {nameOf(resource.id)}
        </h2>
        <Badge state={resource.state} />
        {tags.map((tag) => (
          <span key={tag} class="tag">
            {tag}
          </span>
        ))}
        <PortLinks resource={resource} />
        <code class="clip command" title={resource.command}>
          {resource.command}
        </code>
      </div>
      <span class="row tight buttons">
        <Controls project={project} id={resource.id} resources={[resource]} />
        {form && <Button icon={Pencil} label={`Edit ${resource.id}`} tone="quiet" onClick={() => openForm(form)} />}
      </span>
      <Facts project={project} resource={resource} />
      {usage && (
        <span class="usage">
          <Sparkline
            name="CPU"
            values={usage.cpu}
            ceiling={20}
            text={usage.cpu.length ? `${usage.cpu.at(-1)?.toFixed(0)}% CPU` : "CPU"}
          />
          <Sparkline name="Memory" values={usage.memory} ceiling={1} text={bytes(resource.memory_bytes ?? 0)} />
        </span>
      )}
      {(resource.reason || resource.last_error) && (
        <div class={toneOf(resource.state) === "bad" ? "reason notice bad" : "reason muted"}>
          <Prose text={resource.reason ?? ""} />
          {resource.last_error && !resource.reason?.includes(resource.last_error) && <pre>{resource.last_error}</pre>}
        </div>
      )}
    </article>
  );
}
