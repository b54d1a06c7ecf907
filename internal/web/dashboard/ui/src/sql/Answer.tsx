import { useState } from "preact/hooks";
import { count } from "../format";
import { Dialog } from "../parts/Dialog";
import { Prose } from "../parts/Prose";
import { Grid, type Opened } from "./Grid";
import type { Reply, Result } from "./reply";

const fates: Record<NonNullable<Reply["fate"]>, string> = {
  committed: "Committed.",
  as_written: "It ran to its end. What its own ROLLBACK undid is not kept.",
  undone: "Nothing was changed.",
  partly: "Whatever the SQL had committed by itself is kept. The rest was rolled back.",
  unknown: "It is not known whether this was committed. Look before you run it again.",
};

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
  return (
    <div class="answer">
      {reply.error_parts && (
        <div class="notice bad" role="alert">
          <pre>{reply.error_parts.headline}</pre>
          {reply.error_parts.caret && <pre class="caret">{reply.error_parts.caret}</pre>}
          {reply.error_parts.notes && <pre>{reply.error_parts.notes}</pre>}
          {reply.remedy && (
            <p>
              <Prose text={reply.remedy} />
            </p>
          )}
        </div>
      )}
      {reply.problem && (
        <p class="notice bad" role="alert">
          <Prose text={reply.problem} />
        </p>
      )}
      {reply.fate && <p class={reply.fate === "committed" ? "summary fate" : "summary fate cut"}>{fates[reply.fate]}</p>}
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
