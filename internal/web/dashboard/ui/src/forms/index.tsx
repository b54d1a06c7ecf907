import "./forms.css";
import { signal } from "@preact/signals";
import { useLocation } from "preact-iso/router";
import { type Project, pageOf } from "../model";
import { toast, toastError } from "../parts/toast";
import { type Edit, EntryForm } from "./EntryForm";
import type { Kind, Review } from "./model";
import { ProjectForm } from "./ProjectForm";

export type FormRequest =
  | { form: "project" }
  | { form: Exclude<Kind, "process">; project: Project; name?: string; remove?: boolean }
  | { form: "process"; project: Project; application?: string; name?: string; remove?: boolean };

const opened = signal<FormRequest | { form: Kind; folder: string } | null>(null);

export function openForm(request: FormRequest): void {
  opened.value = request;
}

function close(): void {
  opened.value = null;
}

function finish(review: Review): void {
  close();
  if (review.problem) toastError(review.problem);
  else toast("Saved. Apply the pending changes to put it into effect.");
}

export function FormHost() {
  const { path, route } = useLocation();
  const request = opened.value;
  if (!request) return null;
  if (request.form === "project") {
    return <ProjectForm onClose={close} onCreate={(folder, form) => (opened.value = { form, folder })} />;
  }
  const target = { kind: request.form, application: "", name: "" };
  if ("folder" in request) {
    const created = (_: Edit, review: Review) => {
      finish(review);
      // That page has the Apply which the toast speaks of.
      if (!review.problem) route(`/projects/${review.project}`);
    };
    return <EntryForm place={{ folder: request.folder }} target={target} onSaved={created} onClose={close} />;
  }
  const { project, name = "", remove } = request;
  const application = (request.form === "process" && request.application) || "";
  function saved(edit: Edit, review: Review) {
    finish(review);
    const isOnItsPage = name && !application && decodeURIComponent(path) === pageOf(project, name);
    if (isOnItsPage) route(edit.remove ? `/projects/${project.id}` : pageOf(project, edit.name), true);
  }
  return (
    <EntryForm
      place={{ project: project.id }}
      target={{ ...target, application, name }}
      remove={remove}
      onSaved={saved}
      onClose={close}
    />
  );
}
