import { useEffect, useState } from "preact/hooks";
import { post } from "../api";
import { Button } from "../parts/Button";
import { Dialog } from "../parts/Dialog";
import { changesOf, type Draft } from "./draft";
import { EntryFields } from "./EntryFields";
import { sectionsOf } from "./fields";
import { useAction } from "./hooks";
import type { Entry, KeyChange, Place, Review, Target } from "./model";
import { Problem, ReviewView } from "./ReviewView";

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
  if (!name) return application ? `Add a process to ${application}` : `Add ${kind === "application" ? "an" : "a"} ${kind}`;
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
  async function send(step: "preview" | "save", edit: Edit, { version }: Entry) {
    const review = await post<Review>(`/ui/forms/${step}`, { ...place, target, version, ...edit });
    if (review.saved) onSaved(edit, review);
    else setTried({ edit, review });
  }
  useEffect(() => {
    action.run(() => read().then((first) => (remove ? send("preview", removal, first) : undefined)));
  }, []);

  const stale = tried?.review.stale;
  const canSubmit = entry && (stale || !tried?.review.problem);
  async function advance(entry: Entry) {
    if (tried) return stale ? send("preview", tried.edit, await read()) : send("save", tried.edit, entry);
    const fields = sectionsOf[target.kind].flatMap((section) => section.fields);
    return send("preview", { name: name.trim(), changes: changesOf(fields, draft), remove: false }, entry);
  }
  const back = () => action.run(async () => setTried(undefined));

  function onKeyDown(event: KeyboardEvent & { currentTarget: HTMLFormElement }) {
    const isTouched = name !== target.name || Object.keys(draft).length > 0;
    const warn = event.key === "Escape" && isTouched && !warned;
    setWarned(warn);
    if (warn) event.preventDefault();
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
        onClick={() => setWarned(false)}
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
