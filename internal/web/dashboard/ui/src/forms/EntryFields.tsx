import type { ComponentChildren } from "preact";
import { Prose } from "../parts/Prose";
import { ChoiceControl, FlagControl, FolderControl, NeedsControl, TableControl, TextControl, verbatim } from "./controls";
import { type Draft, firstValue, type Text, type Value, writtenOf } from "./draft";
import { useFolder } from "./FolderBrowser";
import { type Field, sectionsOf } from "./fields";
import { useFocus } from "./hooks";
import type { Cluster, Entry, Place, Target } from "./model";
import { Clusters, EnvFiles, Scripts } from "./offers";

interface Props {
  place: Place;
  target: Target;
  entry: Entry;
  name: string;
  draft: Draft;
  onName: (name: string) => void;
  onDraft: (update: (draft: Draft) => Draft) => void;
}

function Labelled({ id, label, hint, children }: { id: string; label: string; hint?: string; children: ComponentChildren }) {
  return (
    <div class="field">
      <label for={id}>{label}</label>
      <div>
        {children}
        {hint && (
          <p class="muted hint">
            <Prose text={hint} />
          </p>
        )}
      </div>
    </div>
  );
}

const discovered = ["data_dir", "version", "port", "bin_dir", "log_file", "user"];

export function EntryFields({ place, target, entry, name, draft, onName, onDraft }: Props) {
  const sections = sectionsOf[target.kind];
  const fields = sections.flatMap((section) => section.fields);
  const nameInput = useFocus<HTMLInputElement>();
  const shownOf = (field: Field): Value => (draft[field.key] ?? { to: firstValue(field, entry) }).to;
  function set(field: Field, to: Value) {
    onDraft((old) => ({ ...old, [field.key]: { ...(old[field.key] ?? { from: firstValue(field, entry) }), to } }));
  }
  function typed(key: string): string {
    const [value] = fields.filter((field) => field.key === key).map(shownOf);
    return typeof value === "string" ? value.trim() : "";
  }
  const inRepo = [entry.base, typed("repo") || entry.repo];
  const { reply: folder } = useFolder(target.kind === "cluster" ? null : { base: inRepo, path: typed("dir") });

  function pick(cluster?: Cluster) {
    if (cluster && !name) onName(cluster.name);
    for (const field of fields) if (discovered.includes(field.key)) set(field, cluster?.values?.[field.key] ?? "");
  }

  function control(field: Field, id: string) {
    const value = shownOf(field);
    const first = firstValue(field, entry);
    if (Array.isArray(value)) {
      const hidden = Array.isArray(first) ? first.filter((row) => row.text === null).map((row) => row.name) : [];
      return <TableControl id={id} field={field} rows={value} hidden={hidden} onChange={(rows) => set(field, rows)} />;
    }
    const props = { id, field, text: value, onChange: (text: Text) => set(field, text) };
    switch (field.control) {
      case "flag":
        return <FlagControl {...props} />;
      case "choice":
        return <ChoiceControl {...props} />;
      case "needs":
        return <NeedsControl {...props} needable={entry.needable} />;
      case "folder":
        if (field.key === "dir") return <FolderControl {...props} base={inRepo} inherited="." />;
        return <FolderControl {...props} base={[entry.base]} inherited={field.key === "repo" ? entry.repo : undefined} />;
      default:
        return (
          <>
            <TextControl {...props} hidden={first === null} />
            {folder && field.key === "command" && <Scripts {...props} folder={folder} />}
            {folder && field.key === "env_file" && <EnvFiles {...props} folder={folder} />}
          </>
        );
    }
  }

  function labelled(field: Field) {
    const id = `form-${field.key.replace(".", "-")}`;
    const overridden = entry.override?.keys.includes(field.key.split(".")[0] ?? "");
    return (
      <Labelled key={id} id={id} label={field.label} hint={field.control === "flag" ? undefined : field.hint}>
        {control(field, id)}
        {overridden && <p class="hint caution">{entry.override?.file} sets this too, and wins.</p>}
        {field.key === "dir" && folder?.problem && <p class="hint caution">{folder.problem}</p>}
      </Labelled>
    );
  }

  return (
    <>
      <Labelled id="form-name" label="Name">
        <input
          {...verbatim}
          ref={nameInput}
          id="form-name"
          required
          value={name}
          onInput={(e) => onName(e.currentTarget.value)}
        />
      </Labelled>
      {target.kind === "cluster" && !target.name && (
        <div class="field">
          <span>Start from</span>
          <Clusters place={place} dataDir={typed("data_dir")} onPick={pick} />
        </div>
      )}
      {sections.map(({ title, fields }) => {
        if (!title) return fields.map(labelled);
        const inUse = fields.filter((field) => (draft[field.key] ? draft[field.key]?.to : writtenOf(field, entry)));
        return (
          <details key={title}>
            <summary>
              {title} <span class="muted">{inUse.map((field) => field.label).join(", ")}</span>
            </summary>
            {fields.map(labelled)}
          </details>
        );
      })}
    </>
  );
}
