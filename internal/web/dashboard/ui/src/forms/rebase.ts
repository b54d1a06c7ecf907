import { linesOf } from "./codecs";
import { type Draft, firstValue, type Row, type Text } from "./draft";
import type { Field } from "./fields";
import type { Entry } from "./model";

function mergedLines(from: string, to: string, now: string): string {
  const [before, mine, theirs] = [linesOf(from), linesOf(to), linesOf(now)];
  const kept = mine.filter((line) => theirs.includes(line) || !before.includes(line));
  for (const [i, line] of theirs.entries()) {
    if (!before.includes(line) && !kept.includes(line)) kept.splice(kept.indexOf(theirs[i - 1] ?? "") + 1, 0, line);
  }
  return kept.join("\n");
}

const conflict = (label: string, now: Text) =>
  `${label} has been changed in the file too, to ${now === null ? "a hidden value" : now ? `\`${now}\`` : "nothing"}. Saving replaces that.`;

function mergedRows(from: Row[], to: Row[], fresh: Row[], conflicts: string[]): Draft[string] {
  let nextID = Math.max(-1, ...[...from, ...to].map((row) => row.id)) + 1;
  const now = fresh.map((row) => ({ ...row, id: from.find((old) => old.name === row.name)?.id ?? nextID++ }));
  const rows = to.flatMap((row) => {
    const before = from.find((old) => old.id === row.id);
    const theirs = now.find((other) => other.name === (before ?? row).name);
    if (row.name === before?.name && row.text === before.text) return theirs ? [theirs] : [];
    if (theirs && theirs.text !== before?.text && theirs.text !== row.text) conflicts.push(conflict(theirs.name, theirs.text));
    return [{ ...row, id: theirs?.id ?? row.id }];
  });
  const added = now.filter((row) => ![...from, ...rows].some((other) => other.id === row.id));
  return { from: now, to: [...rows, ...added] };
}

/** rebased lays what was typed over a newer file. Lists and tables keep the changes of both. */
export function rebased(fields: Field[], draft: Draft, entry: Entry): { draft: Draft; conflicts: string[] } {
  const next: Draft = {};
  const conflicts: string[] = [];
  for (const field of fields) {
    const { from, to } = draft[field.key] ?? {};
    const now = firstValue(field, entry);
    if (from === undefined || to === undefined || from === to) continue;
    if (Array.isArray(from) && Array.isArray(to) && Array.isArray(now)) {
      next[field.key] = mergedRows(from, to, now, conflicts);
    } else if (field.codec.isList && typeof from === "string" && typeof to === "string" && typeof now === "string") {
      next[field.key] = { from: now, to: mergedLines(from, to, now) };
    } else if (!Array.isArray(now)) {
      if (now !== from && now !== to) conflicts.push(conflict(field.label, now));
      next[field.key] = { from: now, to };
    }
  }
  return { draft: next, conflicts };
}
