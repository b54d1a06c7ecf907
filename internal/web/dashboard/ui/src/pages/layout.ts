import type { Resource } from "../model";

/** A Slot is a place in a column: a resource's, or a lane that keeps an edge clear of the boxes it passes. */
export interface Slot {
  resource?: Resource;
  column: number;
  row: number;
  from: Slot[];
}

/** layOut puts each resource one column right of the last that it needs, and near those it needs. */
export function layOut(resources: Resource[]): Slot[][] {
  const byID = new Map(resources.map((r) => [r.id, r]));
  const columns: Slot[][] = [];
  // A resource's own slot, then its lane in each later column that needs one.
  const tracks = new Map<string, Slot[]>();

  function add(slot: Slot): Slot {
    columns[slot.column] = columns[slot.column] ?? [];
    columns[slot.column]?.push(slot);
    return slot;
  }

  function reach(track: Slot[], column: number): Slot[] {
    for (let last = track.at(-1); last && last.column < column; last = track.at(-1)) {
      track.push(add({ column: last.column + 1, row: 0, from: [last] }));
    }
    return track.filter((slot) => slot.column === column);
  }

  function place(id: string): Slot[] {
    const resource = byID.get(id);
    let track = tracks.get(id);
    if (track || !resource) return track ?? [];
    // Set first, since the file and what still runs can form a cycle between them.
    track = [];
    tracks.set(id, track);
    const needs = resource.needs.map(place);
    const column = Math.max(-1, ...needs.map((need) => need[0]?.column ?? -1)) + 1;
    track.push(add({ resource, column, row: 0, from: needs.flatMap((need) => reach(need, column - 1)) }));
    return track;
  }

  for (const resource of resources) place(resource.id);
  const needed = new Set(columns.flat().flatMap((slot) => slot.from));
  for (const column of columns) {
    const wish = (slot: Slot) =>
      slot.from.length ? slot.from.reduce((sum, s) => sum + s.row, 0) / slot.from.length : needed.has(slot) ? 0 : 0.5;
    column.sort((a, b) => wish(a) - wish(b));
    let free = 0;
    for (const slot of column) {
      slot.row = Math.max(free, Math.floor(wish(slot)));
      free = slot.row + 1;
    }
  }
  return columns;
}
