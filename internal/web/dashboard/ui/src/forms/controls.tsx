import { FolderOpen, Plus, X } from "lucide-preact";
import { useRef, useState } from "preact/hooks";
import { Button } from "../parts/Button";
import { Prose } from "../parts/Prose";
import { linesOf } from "./codecs";
import type { Row, Text } from "./draft";
import { FolderBrowser, useFolder } from "./FolderBrowser";
import type { Field } from "./fields";

/** What is typed here is never prose. */
export const verbatim = { autocomplete: "off", autocapitalize: "off", spellcheck: false } as const;

const hiddenHint = "hidden; type to replace it";

export interface ControlProps {
  id: string;
  field: Field;
  text: Text;
  onChange: (text: Text) => void;
}

/** A value that was hidden stays as it is unless it is replaced, or cleared by its button. */
export function TextControl({ id, field, text, onChange, hidden }: ControlProps & { hidden?: boolean }) {
  const common = {
    ...verbatim,
    id,
    value: text ?? "",
    placeholder: text === null ? hiddenHint : field.placeholder,
    onInput: ({ currentTarget }: { currentTarget: { value: string } }) => onChange(currentTarget.value || (hidden ? null : "")),
  };
  const lines = common.value.split("\n").length;
  return (
    <div class="row">
      {/* An input would drop the line breaks of a value that has some. */}
      {field.control === "lines" || lines > 1 ? <textarea {...common} rows={Math.min(lines, 8)} /> : <input {...common} />}
      {text === null && <Button icon={X} label={`Clear ${field.label}`} tone="quiet" onClick={() => onChange("")} />}
    </div>
  );
}

/** `inherited` is the folder that no value means, if there is one. */
export function FolderControl({ base, inherited, ...props }: ControlProps & { base: string[]; inherited?: string }) {
  const [open, setOpen] = useState(false);
  const shown = useFolder(open ? { base, path: props.text?.trim() || inherited || "." } : null);
  return (
    <>
      <div class="row">
        <TextControl {...props} field={{ ...props.field, placeholder: inherited }} />
        <Button icon={FolderOpen} label={`Browse for ${props.field.label}`} pressed={open} onClick={() => setOpen(!open)} />
      </div>
      {open && (
        <FolderBrowser
          base={base}
          shown={shown}
          onChoose={({ written }) => props.onChange(written === inherited ? "" : written)}
        />
      )}
    </>
  );
}

export function FlagControl({ id, field, text, onChange }: ControlProps) {
  return (
    <label class="row muted flag">
      <input id={id} type="checkbox" checked={text === "true"} onChange={(event) => onChange(`${event.currentTarget.checked}`)} />
      <span>
        <Prose text={field.hint ?? ""} />
      </span>
    </label>
  );
}

export function ChoiceControl({ id, field, text, onChange }: ControlProps) {
  return (
    <select id={id} value={text ?? ""} onChange={(event) => onChange(event.currentTarget.value)}>
      <option value="">default</option>
      {field.choices?.map((choice) => (
        <option key={choice}>{choice}</option>
      ))}
    </select>
  );
}

export function NeedsControl({ id, text, onChange, needable }: ControlProps & { needable: string[] }) {
  const chosen = linesOf(text ?? "");
  return (
    <div class="row wrap offers">
      {chosen.map((name) => (
        <Button key={name} label={`Remove ${name}`} onClick={() => onChange(chosen.filter((n) => n !== name).join("\n"))}>
          {name}
          <X aria-hidden />
        </Button>
      ))}
      <select
        id={id}
        value=""
        disabled={needable.length === 0}
        onKeyDown={(event) => {
          // On a closed menu these keys would choose, and so add, at each press.
          if (!/^(Arrow|Page|Home|End)/.test(event.key)) return;
          event.preventDefault();
          event.currentTarget.showPicker?.();
        }}
        onChange={(event) => onChange([...chosen, event.currentTarget.value].join("\n"))}
      >
        <option value="">{needable.length ? "Add…" : "nothing else is declared"}</option>
        {needable.map((name) => !chosen.includes(name) && <option key={name}>{name}</option>)}
      </select>
    </div>
  );
}

interface TableProps {
  id: string;
  field: Field;
  rows: Row[];
  /** The names whose values the page was not given. */
  hidden: string[];
  onChange: (rows: Row[]) => void;
}

export function TableControl({ id, field, rows, hidden, onChange }: TableProps) {
  const added = useRef<number>(undefined);
  const update = (row: Row, change: Partial<Row>) => onChange(rows.map((r) => (r === row ? { ...r, ...change } : r)));
  function add() {
    added.current = Math.max(-1, ...rows.map((row) => row.id)) + 1;
    onChange([...rows, { id: added.current, name: "", text: "" }]);
  }
  function focusIfAdded(row: Row, input: HTMLInputElement | null) {
    if (!input || row.id !== added.current) return;
    added.current = undefined;
    input.focus();
  }
  return (
    <div id={id} class="pairs">
      {rows.map((row) => (
        <div key={row.id} class="row">
          <input
            {...verbatim}
            ref={(input) => focusIfAdded(row, input)}
            aria-label={`Name of the ${field.item}`}
            placeholder="name"
            readOnly={row.fixed}
            value={row.name}
            onInput={(event) => update(row, { name: event.currentTarget.value })}
          />
          <textarea
            {...verbatim}
            rows={Math.min((row.text ?? "").split("\n").length, 8)}
            aria-label={`${field.inner ?? "value"} of ${row.name || `the ${field.item}`}`}
            placeholder={row.text === null ? hiddenHint : field.placeholder}
            value={row.text ?? ""}
            onInput={({ currentTarget: { value } }) =>
              update(row, { text: value || (row.fixed && hidden.includes(row.name) ? null : "") })
            }
          />
          <Button
            icon={X}
            label={`Remove ${row.name || `the ${field.item}`}`}
            tone="quiet"
            onClick={() => onChange(rows.filter((r) => r !== row))}
          />
        </div>
      ))}
      <Button icon={Plus} tone="quiet" onClick={add}>
        Add {field.item}
      </Button>
    </div>
  );
}
