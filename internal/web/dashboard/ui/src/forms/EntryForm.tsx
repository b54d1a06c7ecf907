import { useEffect, useLayoutEffect, useState } from "preact/hooks";
import { post } from "../api";
import { Button } from "../parts/Button";
import { Dialog } from "../parts/Dialog";
import { changesOf, type Draft } from "./draft";
import { EntryFields } from "./EntryFields";
import { sectionsOf } from "./fields";
import { useAction } from "./hooks";
import type { Entry, KeyChange, Place, Review, Target } from "./model";
import { Problem, ReviewView } from "./ReviewView";
import { rebased } from "./rebase";

export interface Edit {
  name: string;
  changes: KeyChange[];
  remove: boolean;
}

interface Props {
  place: Place;
  target: Target;
  /** It opens on the removal, with no fields. */
  remove?: boolean;
  onSaved: (edit: Edit, review: Review) => void;
  onClose: () => void;
}

const removal: Edit = { name: "", changes: [], remove: true };

function titleOf({ kind, application, name }: Target, removing?: boolean): string {
  if (!name)
    return application
      ? `Add a process to ${application}`
      : `Add ${kind === "application" ? "an" : "a"} ${kind.replace("_", " ")}`;
  return `${removing ? "Remove" : "Edit"} ${application ? `${application}/` : ""}${name}`;
}

/** EntryForm has two steps: the fields, and the review of what they would write. */
export function EntryForm({ place, target, remove, onSaved, onClose }: Props) {
  const [entry, setEntry] = useState<Entry>();
  const [name, setName] = useState(target.name);
  const [draft, setDraft] = useState<Draft>({});
  const [tried, setTried] = useState<{ edit: Edit; review: Review }>();
  const [warned, setWarned] = useState(false);
  const action = useAction();

  async function read(): Promise<Entry> {
    const next = await post<Entry>("/ui/forms/read", { ...place, target });
    if (next.problem) throw new Error(next.problem);
    setEntry(next);
    return next;
  }
  async function send(step: "preview" | "save", edit: Edit, { version }: Entry, conflicts: string[] = []) {
    const review = await post<Review>(`/ui/forms/${step}`, { ...place, target, version, ...edit });
    if (review.saved) onSaved(edit, review);
    else setTried({ edit, review: { ...review, notes: [...conflicts, ...review.notes] } });
  }
  useEffect(() => {
    action.run(() => read().then((first) => (remove ? send("preview", removal, first) : undefined)));
  }, []);

  const stale = tried?.review.stale;
  const canSubmit = entry && (stale || !tried?.review.problem);
  const fields = sectionsOf[target.kind].flatMap((section) => section.fields);
  const editOf = (typed: Draft): Edit => ({ name: name.trim(), changes: changesOf(fields, typed), remove: false });
  async function catchUp() {
    const newer = await read();
    const laid = rebased(fields, draft, newer);
    setDraft(laid.draft);
    return { newer, ...laid };
  }
  async function advance(entry: Entry) {
    if (!tried) return send("preview", editOf(draft), entry);
    if (!stale) return send("save", tried.edit, entry);
    const { newer, draft: laid, conflicts } = await catchUp();
    return tried.edit.remove ? send("preview", removal, newer) : send("preview", editOf(laid), newer, conflicts);
  }
  const back = () => action.run(async () => (stale ? catchUp() : Promise.resolve()).then(() => setTried(undefined)));

  // The focus may be outside the form, as after a click on a button that has since gone.
  const isTouched = name !== target.name || Object.keys(draft).length > 0;
  useLayoutEffect(() => {
    function warnOnce(event: KeyboardEvent) {
      const warn = event.key === "Escape" && isTouched && !warned;
      setWarned(warn);
      if (warn) event.preventDefault();
    }
    addEventListener("keydown", warnOnce);
    return () => removeEventListener("keydown", warnOnce);
  }, [isTouched, warned]);

  function onKeyDown(event: KeyboardEvent & { currentTarget: HTMLFormElement }) {
    // A table's value can hold lines, but a stray one at its end would be hard to see.
    const inTable = event.target instanceof Element && event.target.matches(".pairs textarea");
    if (event.key === "Enter" && !event.isComposing && (event.ctrlKey || event.metaKey || (inTable && !event.shiftKey))) {
      event.preventDefault();
      event.currentTarget.requestSubmit();
    }
  }

  const removing = tried?.edit.remove ?? remove;
  return (
    <Dialog title={titleOf(target, removing)} wide onClose={onClose}>
      <form
        class="form"
        aria-busy={action.busy}
        onKeyDown={onKeyDown}
        onPointerDown={() => setWarned(false)}
        onSubmit={(event) => {
          event.preventDefault();
          if (canSubmit) action.run(() => advance(entry));
        }}
      >
        {entry && tried && <ReviewView file={entry.file} review={tried.review} />}
        {entry && !tried && !remove && (
          <EntryFields
            place={place}
            target={target}
            entry={entry}
            name={name}
            draft={draft}
            onName={setName}
            onDraft={setDraft}
          />
        )}
        <footer>
          <Problem text={action.error} />
          {warned && <p class="notice">Press Esc again to discard what you typed.</p>}
          {entry && target.name && !tried && !remove && (
            <Button onClick={() => action.run(() => send("preview", removal, entry))}>Remove…</Button>
          )}
          <span class="push" />
          {tried && !remove ? <Button onClick={back}>Back</Button> : <Button onClick={onClose}>Cancel</Button>}
          <Button type="submit" tone={removing && !stale ? "danger" : "primary"} disabled={!canSubmit}>
            {stale ? "Review against the new file" : removing ? "Remove" : tried ? "Save" : "Review"}
          </Button>
        </footer>
      </form>
    </Dialog>
  );
}
