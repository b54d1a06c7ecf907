import { useState } from "preact/hooks";
import { count } from "../format";
import { Dialog } from "../parts/Dialog";
import { Prose } from "../parts/Prose";
import type { Reply, Result } from "./reply";

// A longer value opens in a dialog.
const longestInline = 60;

type Opened = { name: string; text: string };

function Value({ text, onOpen }: { text: string | null; onOpen: (text: string) => void }) {
  if (text === null) return <i class="null">NULL</i>;
  if (text.length <= longestInline && !text.includes("\n")) return text;
  return (
    <button type="button" title="Show the whole value" onClick={() => onOpen(text)}>
      {text.slice(0, longestInline).replaceAll("\n", "↵")}
      {text.length > longestInline && "…"}
    </button>
  );
}

function Grid({ result: { columns, rows }, onOpen }: { result: Result; onOpen: (value: Opened) => void }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it
    <section class="grid" tabIndex={0} aria-label="Rows">
      <table>
        <thead>
          <tr>
            {columns.map(({ name, kind }, i) => (
              <th key={i} scope="col" class={kind}>
                {name}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row, r) => (
            <tr key={r}>
              {columns.map(({ name, kind }, i) => (
                <td key={i} class={kind}>
                  <Value text={row[i] ?? null} onOpen={(text) => onOpen({ name, text })} />
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}

function summary({ columns, rows, command, capped, overflowed, clipped }: Result): string {
  if (columns.length === 0) return command ?? "Done";
  const shown = count(rows.length, "row");
  return [
    command && !command.startsWith("SELECT") && command,
    overflowed ? `Only the first ${shown} fit in 8 MiB` : capped ? `Only the first ${shown} are shown` : shown,
    clipped && "values over 64 KiB are cut",
  ]
    .filter(Boolean)
    .join(" · ");
}

function Results({ results, onOpen }: { results: Result[]; onOpen: (value: Opened) => void }) {
  return results.map((result, i) => (
    <div key={i} class="result">
      {result.columns.length > 0 && <Grid result={result} onOpen={onOpen} />}
      <p class={result.capped || result.overflowed || result.clipped ? "summary cut" : "summary"}>{summary(result)}</p>
    </div>
  ));
}

export function Answer({ reply }: { reply: Reply }) {
  const [opened, setOpened] = useState<Opened | null>(null);
  const failed = reply.error ?? reply.problem;
  return (
    <div class="answer">
      {reply.error_parts && (
        <div class="notice bad" role="alert">
          <pre>{reply.error_parts.headline}</pre>
          {reply.error_parts.caret && <pre class="caret">{reply.error_parts.caret}</pre>}
          {reply.error_parts.notes && <pre>{reply.error_parts.notes}</pre>}
        </div>
      )}
      {reply.problem && (
        <p class="notice bad" role="alert">
          <Prose text={reply.problem} />
        </p>
      )}
      {failed && reply.results.length > 0 && (
        <p class="summary cut">These ran before the failure, and were rolled back unless the SQL committed them.</p>
      )}
      {reply.notices.length > 0 && <pre class="notice">{reply.notices.join("\n")}</pre>}
      {reply.notices_left_out > 0 && <p class="summary cut">{count(reply.notices_left_out, "more notice")} not shown</p>}
      <Results results={reply.results} onOpen={setOpened} />
      {reply.results_left_out > 0 && <p class="summary cut">{count(reply.results_left_out, "more result")} not shown</p>}
      {opened && (
        <Dialog title={opened.name} wide onClose={() => setOpened(null)}>
          <pre>{opened.text}</pre>
        </Dialog>
      )}
    </div>
  );
}
