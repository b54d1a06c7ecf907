import { useEffect, useState } from "preact/hooks";
import { get, messageOf } from "../api";
import { count, shortPath } from "../format";
import { link } from "../live";
import { type Change, type Project, resourcesOf } from "../model";
import { Button } from "../parts/Button";
import { Prose } from "../parts/Prose";
import { apply } from "./controls";

interface Plan {
  changes: Change[];
  notes?: { ids: string[]; text: string }[];
  revision: string;
  edits?: string;
  error?: string;
}

const signs = { start: "+", restart: "~", update: "~", stop: "-", forget: "-", blocked: "!" };
const settleMS = 150;

/** usePlan asks again when the file or a state changes, and on a return from the editor, where an env file may have changed. */
function usePlan(project: Project): [Plan | undefined, () => void] {
  const [plan, setPlan] = useState<Plan>();
  const [asked, setAsked] = useState(0);
  const refresh = () => setAsked((n) => n + 1);
  const cause = [asked, project.revision, project.edited, ...resourcesOf(project).map((r) => `${r.state}${r.pid}`)].join();
  const live = link.value === "live";
  useEffect(() => {
    if (!live) return;
    const request = new AbortController();
    const timer = setTimeout(() => {
      get<Plan>(`/ui/projects/${project.id}/plan`, {}, request.signal).then(setPlan, (error) => {
        if (!request.signal.aborted) setPlan({ changes: [], revision: "", error: messageOf(error) });
      });
    }, settleMS);
    window.addEventListener("focus", refresh, { signal: request.signal });
    return () => {
      clearTimeout(timer);
      request.abort();
    };
  }, [project.id, cause, live]);
  return [plan, refresh];
}

function Problems({ project }: { project: Project }) {
  const invalid = project.diagnostics.some((d) => d.severity === "error");
  return (
    <>
      {project.warnings.map((warning) => (
        <p key={warning} class="notice">
          <Prose text={warning} />
        </p>
      ))}
      {project.diagnostics.length > 0 && (
        <div class={invalid ? "notice bad" : "notice"}>
          {invalid && <b>The file has errors, so this is what was last applied.</b>}
          {project.diagnostics.slice(0, 20).map((d) => (
            <p key={`${d.line}:${d.column}:${d.message}`}>
              <code title={shortPath(d.file)}>
                {d.file.split("/").pop()}
                {d.line > 0 && `:${d.line}:${d.column}`}
              </code>{" "}
              <Prose text={d.message} />
            </p>
          ))}
        </div>
      )}
    </>
  );
}

function ChangeRow({ change }: { change: Change }) {
  return (
    <li class={change.action}>
      <span class="action">
        {signs[change.action]} {change.action}
      </span>
      <b>{change.id}</b>
      <div>
        {!change.fields?.length && (
          <span class="muted">
            <Prose text={change.reason} />
          </span>
        )}
        {change.fields?.map(({ path, from, to }) => (
          <p key={path}>
            {path}: <del>{from ?? "(unset)"}</del> → <ins>{to ?? "(unset)"}</ins>
          </p>
        ))}
      </div>
    </li>
  );
}

/** Pending shows what stands between the file and what runs. Unless `always`, what is merely stopped is no news. */
export function Pending({ project, always }: { project: Project; always?: boolean }) {
  const [plan, refresh] = usePlan(project);
  const changes = plan?.changes ?? [];
  const isNews = always || project.edited || changes.some((c) => c.fields?.length);
  return (
    <>
      <Problems project={project} />
      {plan?.error && (
        <p class="notice bad">
          <Prose text={plan.error} />
        </p>
      )}
      {plan?.notes?.map(({ ids, text }) => (
        <p key={text} class="notice">
          <b>{ids.join(", ")}</b>: <Prose text={text} />
        </p>
      ))}
      {plan && changes.length > 0 && isNews && (
        <section class="panel pending" aria-label="Pending changes">
          <header>
            <h2>{count(changes.length, "pending change")}</h2>
            <span class="muted">
              what <code>paddock up</code> would do
            </span>
            <span class="push" />
            <Button
              tone="primary"
              disabled={link.value !== "live"}
              onClick={() => apply(project, plan.revision, plan.edits).then(refresh)}
            >
              Apply
            </Button>
          </header>
          <ul class="mono">
            {changes.map((change) => (
              <ChangeRow key={change.id + change.action} change={change} />
            ))}
          </ul>
        </section>
      )}
    </>
  );
}
