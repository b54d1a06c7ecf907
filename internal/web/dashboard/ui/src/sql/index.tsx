import "./sql.css";
import { Camera, Play, Square } from "lucide-preact";
import { useEffect, useMemo, useReducer, useRef, useState } from "preact/hooks";
import { get, messageOf, post } from "../api";
import { labelOf } from "../checkouts";
import { link } from "../live";
import type { Project, Resource } from "../model";
import { Button } from "../parts/Button";
import { Prose } from "../parts/Prose";
import { toastError } from "../parts/toast";
import { Answer } from "./Answer";
import type { Reply } from "./reply";
import { Snapshots } from "./Snapshots";

interface Catalog {
  databases: { name: string; declared: boolean }[];
  problem?: string;
}

// The browser has only a few megabytes for all drafts.
const longestDraft = 200_000;
const shortcut = navigator.userAgent.includes("Mac") ? "⌘ Enter" : "Ctrl+Enter";

/** State that outlasts a reload and a visit to another page, but not the browser's tab. */
function useDraft(key: string): [string, (value: string) => void] {
  const [value, setValue] = useState(() => sessionStorage.getItem(key) ?? "");
  const keep = (next: string) => {
    setValue(next);
    sessionStorage.setItem(key, next.length > longestDraft ? "" : next);
  };
  return [value, keep];
}

/** A write may have reached the server though its answer did not come back. */
const failure = (error: unknown, writes: boolean): Reply => ({
  fate: writes ? "unknown" : undefined,
  results: [],
  notices: [],
  results_left_out: 0,
  notices_left_out: 0,
  problem: messageOf(error),
  milliseconds: 0,
});

export function SqlConsole({ project, resource }: { project: Project; resource: Resource }) {
  const base = `/ui/projects/${project.id}`;
  const [sql, setSql] = useDraft(`paddock.sql.${project.id}:${resource.id}`);
  const [picked, setPicked] = useDraft(`paddock.database.${project.id}:${resource.id}`);
  const [catalog, setCatalog] = useState<Catalog>({ databases: [] });
  const [writes, setWrites] = useState(false);
  const [listing, listAgain] = useReducer<number, void>((n) => n + 1, 0);
  const [hasSelection, setHasSelection] = useState(false);
  // The name of the last write stays until its outcome has been shown.
  const [unseenWrite, setUnseenWrite] = useDraft(`paddock.write.${project.id}:${resource.id}`);
  const [running, setRunning] = useState<string | null>(unseenWrite || null);
  const [showsSnapshots, setShowsSnapshots] = useState(false);
  const [reply, setReply] = useState<Reply | null>(null);
  const editor = useRef<HTMLTextAreaElement>(null);
  const up = resource.state === "ready" || resource.state === "unhealthy";
  const live = link.value === "live";

  useEffect(() => {
    if (!up || !live) return;
    const leaving = new AbortController();
    get<Catalog>(`${base}/databases`, { resource: resource.id }, leaving.signal).then(
      setCatalog,
      (error) => leaving.signal.aborted || setCatalog({ databases: [], problem: messageOf(error) }),
    );
    return () => leaving.abort();
  }, [base, resource.id, up, live, listing]);

  const { databases } = catalog;
  // A choice stands even if that database has gone, lest SQL meant for it run in another.
  const database = picked || (databases.find((d) => d.declared) ?? databases[0])?.name;
  useEffect(() => {
    if (database && !picked) setPicked(database);
  }, [database]);
  function pick(name: string): void {
    setPicked(name);
    setWrites(false);
  }

  useEffect(() => {
    if (unseenWrite)
      void post<Reply>("/ui/sql/await", { run: unseenWrite })
        .catch((error) => failure(error, true))
        .then(finish);
  }, []);
  function finish(answer: Reply): void {
    // It is null once the page has been left.
    if (editor.current?.isConnected) setUnseenWrite("");
    setReply(answer);
    setRunning(null);
  }

  const canRun = up && live && !running && database !== undefined && sql.trim() !== "";

  async function run(): Promise<void> {
    const field = editor.current;
    if (!field || !canRun) return;
    const { value, selectionStart, selectionEnd } = field;
    const whole = selectionStart === selectionEnd;
    if (whole && hasSelection) return setHasSelection(false);
    const text = whole ? value : value.slice(selectionStart, selectionEnd);
    const name = crypto.randomUUID();
    setRunning(name);
    if (writes) setUnseenWrite(name);
    const lines_above = whole ? 0 : Math.min(value.slice(0, selectionStart).split("\n").length - 1, 65535);
    const request = { resource: resource.id, database, sql: text, writes, run: name, lines_above };
    const answer = await post<Reply>(`${base}/sql`, request).catch((error) => failure(error, writes));
    // A page that is being reloaded sees its request fail, and the next one is to ask again.
    if (answer.fate === "unknown") {
      setReply(answer);
      setRunning(null);
    } else finish(answer);
    // It may have made or dropped a database.
    if (writes) listAgain();
    // A selection stays, or the next run would be of everything. The server counts code points.
    if (answer.position && whole && field.value === value) {
      const at = [...text].slice(0, answer.position - 1).join("").length;
      field.setSelectionRange(at, at);
    }
  }

  function onKeyDown(event: KeyboardEvent): void {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    void run();
  }

  const noteSelection = () => setHasSelection(editor.current?.selectionStart !== editor.current?.selectionEnd);
  useEffect(() => {
    document.addEventListener("selectionchange", noteSelection);
    return () => document.removeEventListener("selectionchange", noteSelection);
  }, []);
  useEffect(noteSelection, [sql]);
  // A thousand rows are not compared again for each key and each board.
  const answer = useMemo(() => reply && <Answer reply={reply} />, [reply]);
  return (
    <section class={writes ? "panel sql writes" : "panel sql"} aria-label="SQL" aria-busy={running !== null}>
      <header>
        <h2>SQL</h2>
        {labelOf(project) !== project.name && <span class="muted">{labelOf(project)}</span>}
        <select
          aria-label="Database"
          value={database}
          disabled={!up}
          onFocus={() => listAgain()}
          onChange={(e) => pick(e.currentTarget.value)}
        >
          {databases.map(({ name }) => (
            <option key={name} value={name}>
              {name}
            </option>
          ))}
          {!databases.some((d) => d.name === database) && <option value={database}>{database ?? "No database"}</option>}
        </select>
        <label class="row">
          <input type="checkbox" checked={writes} onChange={(e) => setWrites(e.currentTarget.checked)} />
          Allow writes
        </label>
        <Button
          icon={Camera}
          tone="quiet"
          pressed={showsSnapshots}
          disabled={!up}
          onClick={() => setShowsSnapshots(!showsSnapshots)}
        >
          Snapshots
        </Button>
        <span class="row push">
          <output class="muted">{running ? "Running…" : reply && !reply.problem && `${reply.milliseconds} ms`}</output>
          {running && (
            <Button icon={Square} onClick={() => post("/ui/sql/cancel", { run: running }).catch(toastError)}>
              Cancel
            </Button>
          )}
          <Button icon={Play} tone={writes ? "danger" : "primary"} disabled={!canRun} onClick={run}>
            {hasSelection ? "Run selection" : "Run"}
          </Button>
        </span>
      </header>
      {showsSnapshots && up && database && (
        <Snapshots key={database} project={project.id} resource={resource.id} database={database} />
      )}
      <textarea
        ref={editor}
        class="mono"
        aria-label="SQL to run"
        placeholder={`${writes ? "Any statements, committed" : "One statement, read-only"}. ${shortcut} runs the selection, or all of it.`}
        rows={4}
        spellcheck={false}
        autocapitalize="off"
        value={sql}
        onInput={(e) => setSql(e.currentTarget.value)}
        onKeyDown={onKeyDown}
        onKeyUp={noteSelection}
        onSelect={noteSelection}
        onPointerUp={() => setTimeout(noteSelection)}
      />
      {sql.length > longestDraft && <p class="summary cut">This is too long to be kept over a reload.</p>}
      {!up && <p class="summary">SQL can run once {resource.id} is ready.</p>}
      {up && catalog.problem && (
        <p class="notice bad">
          <Prose text={catalog.problem} />
        </p>
      )}
      {answer}
    </section>
  );
}
