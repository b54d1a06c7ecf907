import { useMemo, useState } from "preact/hooks";
import type { Result } from "./reply";

// A longer value opens in a dialog.
const longestInline = 60;
// These agree with sql.css.
const rowHeight = 24;
const characterWidth = 7.3;
const padding = 25;
const spareRows = 6;

export type Opened = { name: string; text: string };

function Value({ text, onOpen }: { text: string | null; onOpen: (text: string) => void }) {
  if (text === null) return <i class="null">NULL</i>;
  if (text.length <= longestInline && !text.includes("\n")) return text;
  const start = [...text.slice(0, 2 * longestInline)].slice(0, longestInline).join("");
  return (
    <button type="button" title="Show the whole value" onClick={() => onOpen(text)}>
      {start.replaceAll("\n", "↵")}
      {start !== text && "…"}
    </button>
  );
}

function widthsOf({ columns, rows }: Result): number[] {
  return columns.map(({ name }, i) => {
    const longest = rows.reduce((most, row) => Math.max(most, (row[i] ?? "NULL").length), name.length);
    return Math.ceil(Math.min(longest, longestInline + 1) * characterWidth) + padding;
  });
}

const sum = (numbers: number[]) => numbers.reduce((total, n) => total + n, 0);

/** Grid draws only the cells in view, and margins in place of the rest. */
export function Grid({ result, onOpen }: { result: Result; onOpen: (value: Opened) => void }) {
  const { columns, rows } = result;
  const widths = useMemo(() => widthsOf(result), [result]);
  const [scrolled, setScrolled] = useState({ top: 0, left: 0 });
  const firstRow = Math.max(0, Math.floor(scrolled.top / rowHeight) - spareRows);
  const shownRows = rows.slice(firstRow, firstRow + Math.ceil((0.4 * innerHeight) / rowHeight) + 2 * spareRows);
  let edge = 0;
  const shownColumns = columns.flatMap((column, i) => {
    const left = edge;
    edge += widths[i] ?? 0;
    return edge > scrolled.left - innerWidth / 2 && left < scrolled.left + 1.5 * innerWidth ? [{ ...column, i, left }] : [];
  });
  return (
    <div
      class="grid"
      // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
      tabIndex={0}
      onScroll={({ currentTarget: box }) => setScrolled({ top: box.scrollTop, left: box.scrollLeft })}
    >
      <div
        style={{
          width: `${sum(widths)}px`,
          minHeight: `${(rows.length + 1) * rowHeight}px`,
          paddingTop: `${firstRow * rowHeight}px`,
        }}
      >
        <table
          aria-rowcount={rows.length + 1}
          aria-colcount={columns.length}
          style={{ marginLeft: `${shownColumns[0]?.left ?? 0}px` }}
        >
          <thead>
            <tr>
              {shownColumns.map(({ name, kind, i }) => (
                <th key={i} scope="col" class={kind} style={{ minWidth: `${widths[i]}px` }}>
                  {name}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {shownRows.map((row, r) => (
              <tr key={firstRow + r} aria-rowindex={firstRow + r + 2}>
                {shownColumns.map(({ name, kind, i }) => (
                  <td key={i} class={kind}>
                    <Value text={row[i] ?? null} onOpen={(text) => onOpen({ name, text })} />
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </div>
  );
}
