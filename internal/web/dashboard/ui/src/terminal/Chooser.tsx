import { signal } from "@preact/signals";
import { shortPath } from "../format";
import type { Project, Resource } from "../model";
import { Dialog } from "../parts/Dialog";
import { Dot } from "../parts/State";
import { start } from "./sessions";

const asked = signal<{ project: Project; resources: Resource[] } | null>(null);

/** Opens a terminal for one of the resources, and asks which if there are several. */
export function openTerminal(project: Project, resources: Resource[]): void {
  const [first, second] = resources;
  if (second) asked.value = { project, resources };
  else if (first) void start(project, first);
}

/** Within the project, only the part that tells one folder from another. */
function folderOf({ path }: Project, { dir }: Resource): string {
  return `${dir || path}/`.startsWith(`${path}/`) ? `.${dir.slice(path.length)}` : shortPath(dir);
}

export function Chooser() {
  if (!asked.value) return null;
  const { project, resources } = asked.value;
  const dismiss = () => {
    asked.value = null;
  };
  const choose = (resource: Resource) => {
    dismiss();
    void start(project, resource);
  };
  return (
    <Dialog title="Open a terminal" onClose={dismiss}>
      <p class="muted">The shell gets the folder and environment of:</p>
      <div class="places">
        {resources.map((resource, i) => (
          <button key={resource.id} type="button" class="row" autofocus={i === 0} onClick={() => choose(resource)}>
            <Dot state={resource.state} />
            <b class="clip">{resource.id}</b>
            <code class="muted clip push">{folderOf(project, resource)}</code>
          </button>
        ))}
      </div>
    </Dialog>
  );
}
