import type { Field } from "./fields";
import { type Entry, type KeyChange, pairsOf, valueAt, type Written } from "./model";

/** Null stands for a value that the page was not given, and leaves it as it is. */
export type Text = string | null;

export interface Row {
  id: number;
  name: string;
  text: Text;
  /** The file holds more than the row shows, which a new name would lose. */
  fixed?: boolean;
}

export type Value = Text | Row[];

/**
 * A Draft holds only the fields that were touched, each with what it first showed. So it can
 * be laid over a newer file, and leaves alone whatever else has changed there.
 */
export type Draft = Record<string, { from: Value; to: Value }>;

const textOf = (field: Field, value: Written | undefined): Text => (value === true ? null : field.codec.show(value));

export const writtenOf = (field: Field, entry: Entry) => valueAt({ pairs: entry.values }, field.key.split("."));

export function firstValue(field: Field, entry: Entry): Value {
  const written = writtenOf(field, entry);
  if (field.control !== "table") return textOf(field, written);
  return pairsOf(written).map(({ key, value }, id) => ({
    id,
    name: key,
    text: textOf(field, field.inner ? valueAt(value, [field.inner]) : value),
    fixed: typeof value !== "string",
  }));
}

function change(path: string[], value: unknown): KeyChange {
  return value === undefined ? { path, delete: true } : { path, value };
}

function rowChanges({ key, label, item, inner, codec }: Field, from: Row[], to: Row[]): KeyChange[] {
  const kept = new Set<string>();
  const changes: KeyChange[] = [];
  for (const row of to) {
    const name = row.name.trim();
    if (!name && !row.text) continue;
    if (!name) throw new Error(`A ${item} has no name.`);
    if (kept.has(name)) throw new Error(`${label} has ${name} twice.`);
    kept.add(name);
    // A row that has taken another's name replaces that one's value.
    const before =
      from.find((old) => old.name === name) ??
      from.find((old) => old.id === row.id && !to.some((r) => r.name.trim() === old.name));
    if (before && before.name !== name) {
      changes.push({ path: [key, before.name], rename: name });
      kept.add(before.name);
    }
    if (row.text === null || row.text === before?.text) continue;
    const value = codec.parse(row.text);
    if (!inner) changes.push({ path: [key, name], value: value ?? (key === "ports" ? "auto" : "") });
    else if (before) changes.push(change([key, name, inner], value));
    else changes.push(change([key, name], { [inner]: value }));
  }
  // Removals come last, so that the map is not emptied, with its comments, on the way.
  return [...changes, ...from.filter((old) => !kept.has(old.name)).map((old) => change([key, old.name], undefined))];
}

/** It throws an Error fit to show if a table's names will not do. */
export function changesOf(fields: Field[], draft: Draft): KeyChange[] {
  return fields.flatMap((field) => {
    const { from, to } = draft[field.key] ?? {};
    if (Array.isArray(from) && Array.isArray(to)) return rowChanges(field, from, to);
    return typeof to === "string" && to !== from ? [change(field.key.split("."), field.codec.parse(to))] : [];
  });
}
