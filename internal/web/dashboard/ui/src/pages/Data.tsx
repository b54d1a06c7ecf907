import { Download } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import { get, post } from "../api";
import { bytes } from "../format";
import { link } from "../live";
import { type Project, resourcesOf } from "../model";
import { Button } from "../parts/Button";
import { Confirm } from "../parts/Confirm";
import { Prose } from "../parts/Prose";
import { toast, toastError } from "../parts/toast";

interface Stored {
  id: string;
  path: string;
  bytes: number;
  replaced?: boolean;
  unused?: boolean;
}

interface Pulled {
  id: string;
  bytes: number;
  kept_since?: string;
}

function Pull({ project, onDone }: { project: Project; onDone: () => void }) {
  const [planned, setPlanned] = useState<Pulled[]>();
  const [busy, setBusy] = useState(false);
  const path = `/ui/projects/${project.id}/pull`;
  async function plan() {
    const all = await post<Pulled[]>(path, { dry_run: true });
    for (const { id, kept_since } of all) if (kept_since) toast(`${id} is left as it is, since ${kept_since}.`);
    const copied = all.filter((pulled) => !pulled.kept_since);
    if (copied.length > 0) setPlanned(copied);
  }
  async function pull(ids: string[]) {
    setBusy(true);
    await post(path, { ids }).then(() => toast("The main checkout's data is here."), toastError);
    setBusy(false);
    onDone();
  }
  return (
    <span class="push">
      <Button icon={Download} tone="quiet" disabled={busy || link.value !== "live"} onClick={() => plan().catch(toastError)}>
        {busy ? "Pulling…" : "Pull from main"}
      </Button>
      {planned && (
        <Confirm
          title="Take the main checkout's data?"
          verb="Replace"
          onClose={() => setPlanned(undefined)}
          onConfirm={() => pull(planned.map(({ id }) => id))}
        >
          <Prose
            text={`This replaces the data of ${planned.map((p) => `${p.id} (${bytes(p.bytes)})`).join(" and ")}, and restarts what uses it. The old data is kept until \`paddock prune --data\`.`}
          />
        </Confirm>
      )}
    </span>
  );
}

/** Data shows what a project keeps on disk. Measuring reads every folder, so it is done only when a state changes. */
export function Data({ project }: { project: Project }) {
  const [stored, setStored] = useState<Stored[]>([]);
  const keepers = resourcesOf(project).filter((r) => r.has_data && !r.shared);
  const live = link.value === "live";
  const measure = () => void get<Stored[]>(`/ui/projects/${project.id}/data`).then(setStored, () => setStored([]));
  useEffect(() => {
    if (live) measure();
  }, [project.id, live, keepers.map((r) => r.state).join()]);
  if (stored.length === 0) return null;
  return (
    <section class="panel" aria-label="Data">
      <header>
        <h2>On disk</h2>
        {stored.map(({ id, path, bytes: size, replaced, unused }) => (
          <span key={path} title={path}>
            {id} <span class="muted">{bytes(size)}</span>{" "}
            {(replaced || unused) && <span class="tag">{replaced ? "before the pull" : "unused"}</span>}
          </span>
        ))}
        {project.checkout?.main === false && keepers.length > 0 && <Pull project={project} onDone={measure} />}
      </header>
    </section>
  );
}
