import { shortPath } from "../format";
import { Prose } from "../parts/Prose";
import { useFocus } from "./hooks";
import type { Findings, Review } from "./model";

const diagnosticsShown = 20;
const tones = { "+": "added", "-": "removed", " ": "", "@": "skipped" };

export function Problem({ text }: { text?: string }) {
  if (!text) return null;
  return (
    <p class="notice bad" role="alert">
      <Prose text={text} />
    </p>
  );
}

export function Diagnostics({ diagnostics }: Findings) {
  return (
    <>
      {diagnostics.slice(0, diagnosticsShown).map((d) => (
        <div key={`${d.file}:${d.line}:${d.column}:${d.message}`} class={d.severity === "error" ? "notice bad" : "notice"}>
          <code>
            {d.file}
            {d.line > 0 && `:${d.line}:${d.column}`}
          </code>{" "}
          <Prose text={d.message} />
          {d.text && <pre class="muted">{d.text.trim()}</pre>}
        </div>
      ))}
      {diagnostics.length > diagnosticsShown && <p class="muted">and {diagnostics.length - diagnosticsShown} more</p>}
    </>
  );
}

export function ReviewView({ file, review }: { file: string; review: Review }) {
  const section = useFocus<HTMLElement>(review);
  return (
    <section ref={section} class="review" aria-label="Review" tabIndex={-1}>
      <Problem
        text={
          review.stale
            ? "Nothing was saved: the file has changed since this form read it. What you typed is kept."
            : review.problem
        }
      />
      <Diagnostics {...review} />
      {review.notes.map((note) => (
        <p key={note} class="notice">
          <Prose text={note} />
        </p>
      ))}
      {review.diff.length > 0 && (
        <div class="panel diff">
          <header>
            <code class="clip">{shortPath(file)}</code>
          </header>
          {review.diff.map(({ mark, number, text }, i) => (
            <div key={i} class={`mono ${tones[mark]}`}>
              <span class="muted">{mark === "@" ? "⋯" : number}</span>
              <span>{mark === "@" ? "" : mark}</span>
              <pre>{text}</pre>
            </div>
          ))}
        </div>
      )}
    </section>
  );
}
