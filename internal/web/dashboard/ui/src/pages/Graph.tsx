import { type Project, pageOf, type Resource, resourcesOf } from "../model";
import { Dot, toneOf } from "../parts/State";
import { layOut, type Slot } from "./layout";

const box = { width: 196, height: 30 };
const step = { x: box.width + 44, y: box.height + 10 };

const left = (slot: Slot) => slot.column * step.x;
const top = (slot: Slot) => slot.row * step.y;

function curve(from: Slot, to: Slot): string {
  const [x1, y1, x2, y2] = [left(from) + box.width, top(from) + box.height / 2, left(to), top(to) + box.height / 2];
  const middle = (x1 + x2) / 2;
  return `M${x1} ${y1}C${middle} ${y1} ${middle} ${y2} ${x2} ${y2}${to.resource ? "" : `h${box.width}`}`;
}

/** An edge takes the tone of what is needed. */
function toneOfSource(slot: Slot | undefined): string {
  return !slot ? "off" : slot.resource ? toneOf(slot.resource.state) : toneOfSource(slot.from[0]);
}

function Node({ project, resource, slot }: { project: Project; resource: Resource; slot?: Slot }) {
  const place = slot && { left: `${left(slot)}px`, top: `${top(slot)}px` };
  return (
    <a
      class={`row node ${toneOf(resource.state)}`}
      href={pageOf(project, resource.id)}
      title={[resource.id, resource.needs.length && `needs ${resource.needs.join(", ")}`, resource.reason]
        .filter(Boolean)
        .join("\n")}
      style={{ ...place, width: `${box.width}px`, height: `${box.height}px` }}
    >
      <Dot state={resource.state} />
      <span class="clip end">
        <bdi>{resource.id}</bdi>
      </span>
      <small class="push">{resource.state}</small>
    </a>
  );
}

function Linked({ project, resources }: { project: Project; resources: Resource[] }) {
  const columns = layOut(resources);
  const slots = columns.flat();
  const width = (columns.length - 1) * step.x + box.width;
  const height = slots.reduce((lowest, slot) => Math.max(lowest, top(slot)), 0) + box.height;
  return (
    <div class="linked" style={{ width: `${width}px`, height: `${height}px` }}>
      <svg width={width} height={height} aria-hidden="true">
        {slots.flatMap((to) =>
          to.from.map((from) => <path key={curve(from, to)} class={toneOfSource(from)} d={curve(from, to)} />),
        )}
      </svg>
      {slots.map(
        (slot) => slot.resource && <Node key={slot.resource.id} project={project} resource={slot.resource} slot={slot} />,
      )}
    </div>
  );
}

/** Graph wraps what has no edge into rows, since one column of it would hide most of a large project. */
export function Graph({ project }: { project: Project }) {
  const resources = resourcesOf(project);
  if (resources.length === 0) return <p class="empty">The file declares nothing yet.</p>;
  const needed = new Set(resources.flatMap((r) => r.needs));
  const hasEdge = (r: Resource) => r.needs.length > 0 || needed.has(r.id);
  const [linked, loose] = [resources.filter(hasEdge), resources.filter((r) => !hasEdge(r))];
  return (
    <div class="graph">
      {linked.length > 0 && <Linked project={project} resources={linked} />}
      {loose.length > 0 && (
        <div class="loose">
          {loose.map((resource) => (
            <Node key={resource.id} project={project} resource={resource} />
          ))}
        </div>
      )}
    </div>
  );
}
