import "./logs.css";
import { ArrowDown, ChevronDown, ChevronUp, Eraser, Funnel } from "lucide-preact";
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { count } from "../format";
import { link } from "../live";
import { nameOf } from "../model";
import { Button } from "../parts/Button";
import { toastError } from "../parts/toast";
import { preference } from "../preference";
import { type Source, useFeed } from "./feed";
import { LogLine } from "./LogLine";
import { around, type Held, mostMatches, useMatches, withEarlier, withLater } from "./stored";

const style = preference<"plain" | "pretty">("logs", "plain");
const hues = 5;
// While it follows, only a screenful and a margin is drawn. Scrolling up holds the lines, and loads more at either end.
const lineHeight = 18;
const margin = 20;
const nearEdge = 200;
const longestName = 24;

interface Props {
  project: string;
  /** Absent for the whole project. */
  application?: string;
  ids: string[];
}

/** shortened cuts from the start, since names differ at their ends. */
const shortened = (name: string) => (name.length > longestName ? `…${name.slice(1 - longestName)}` : name);

function matchCount(matches: number[] | undefined, position: number): string {
  if (!matches) return "Searching…";
  const more = matches.length >= mostMatches ? "the last " : "";
  return position < 0 ? more + count(matches.length, "line") : `${position + 1} of ${more}${matches.length}`;
}

export function LogView({ project, application, ids }: Props) {
  const [chosen, setChosen] = useState("");
  const [level, setLevel] = useState("");
  const [search, setSearch] = useState("");
  const [filtering, setFiltering] = useState(false);
  const only = ids.includes(chosen) ? chosen : "";
  const scope = only ? [only] : application ? [application] : [];
  const source: Source = { project, filter: { id: scope, level, text: filtering ? search : "" } };
  const live = useFeed(source, ids);
  const matches = useMatches(source, search, live.lines);
  const [held, setHeld] = useState<Held>();
  const [clearedAt, setClearedAt] = useState(0);
  const [current, setCurrent] = useState(0);
  const scroller = useRef<HTMLDivElement>(null);
  /** turn outdates the loads under way; anchor is a line, and where it is to stay; heldAt is the feed's total back then. */
  const view = useRef({ turn: 0, loading: false, heldAt: 0, wantsStep: false, anchor: { seq: 0, top: 0 } }).current;

  const names = ids.join();
  const sources = useMemo(
    () => new Map(ids.map((id, i) => [id, { name: shortened(application ? nameOf(id) : id), hue: i % hues }])),
    [names, application],
  );
  const fresh = clearedAt ? live.lines.filter((line) => line.seq > clearedAt) : live.lines;
  const drawn = held?.lines ?? fresh.slice(-Math.ceil(window.innerHeight / lineHeight) - margin);
  const position = matches?.indexOf(current) ?? -1;

  function follow() {
    view.turn++;
    view.loading = false;
    setHeld(undefined);
    setCurrent(0);
    scroller.current?.scrollTo({ top: 0 });
  }

  function lineInView() {
    const top = scroller.current?.getBoundingClientRect().top ?? 0;
    const lines = [...(scroller.current?.querySelectorAll<HTMLElement>("[data-seq]") ?? [])];
    const line = lines.find((element) => element.getBoundingClientRect().top >= top);
    return { seq: Number(line?.dataset.seq ?? 0), top: (line?.getBoundingClientRect().top ?? top) - top };
  }
  const inMiddle = (seq: number) => ({ seq, top: (scroller.current?.clientHeight ?? 0) / 2 });

  async function hold(coming: Promise<Held>, anchor = lineInView) {
    const turn = ++view.turn;
    view.loading = true;
    const next = await coming.catch(toastError);
    if (turn !== view.turn) return;
    if (!held) view.heldAt = live.total;
    view.loading = false;
    view.anchor = anchor();
    if (next) setHeld(next);
  }

  function step(by: 1 | -1) {
    view.wantsStep = !matches;
    const seq = matches?.at(position < 0 ? -1 : (position + by) % matches.length);
    if (!seq) return;
    setCurrent(seq);
    const isHeld = held?.lines.some((line) => line.seq === seq);
    void hold(held && isHeld ? Promise.resolve({ ...held }) : around(source, seq), () => inMiddle(seq));
  }

  // The scroller is a reversed column, so 0 is the bottom.
  function onScroll({ currentTarget: box }: { currentTarget: HTMLElement }) {
    const [above, below] = [box.scrollHeight - box.clientHeight + box.scrollTop, -box.scrollTop];
    if (view.loading) return;
    const isAtEnd = below < 4;
    if (!held) return isAtEnd || void hold(Promise.resolve({ lines: fresh, isFirst: clearedAt > 0 }));
    if (isAtEnd && !current && (held.lines.at(-1)?.seq ?? 0) >= (live.lines[0]?.seq ?? 0)) follow();
    else if (link.value !== "live") return;
    else if (above < nearEdge && !held.isFirst) void hold(withEarlier(source, held));
    else if (below < nearEdge && !held.isLast) void hold(withLater(source, held));
  }

  useLayoutEffect(() => {
    const box = scroller.current;
    const lines = [...(box?.querySelectorAll<HTMLElement>("[data-seq]") ?? [])];
    const line = held && lines.find((element) => Number(element.dataset.seq) >= view.anchor.seq);
    if (box && line) box.scrollTop += line.getBoundingClientRect().top - box.getBoundingClientRect().top - view.anchor.top;
  }, [held]);
  useEffect(() => {
    follow();
    setClearedAt(0);
  }, [only, names]);
  // Under another filter, the line that was being read stays in view.
  useEffect(() => {
    const anchor = current ? inMiddle(current) : lineInView();
    if (held && anchor.seq) void hold(around(source, anchor.seq), () => anchor);
    else follow();
  }, [level, source.filter.text]);
  useEffect(() => {
    if (!search) follow();
  }, [search]);
  useEffect(() => {
    if (matches && view.wantsStep) step(-1);
  }, [matches]);

  function whyEmpty(): string {
    if (!live.known) return link.value === "live" ? "Loading…" : "The log can be read once the supervisor is back.";
    return level || source.filter.text
      ? "No line matches."
      : clearedAt
        ? "Nothing since the view was cleared."
        : "Nothing has been logged yet.";
  }

  const named = ids.length > 1 && !only;
  const width = Math.max(0, ...[...sources.values()].map(({ name }) => name.length));
  const pretty = style.value === "pretty";
  const arrived = live.total - view.heldAt;
  return (
    <section class="panel logs" aria-label="Logs">
      <header>
        <h2>Logs</h2>
        {ids.length > 1 && (
          <select aria-label="Process" value={only} onChange={(e) => setChosen(e.currentTarget.value)}>
            <option value="">All processes</option>
            {[...sources].map(([id, { name }]) => (
              <option key={id} value={id}>
                {name}
              </option>
            ))}
          </select>
        )}
        <select aria-label="Level" value={level} onChange={(e) => setLevel(e.currentTarget.value)}>
          <option value="">All levels</option>
          <option value="warn">Warnings and errors</option>
          <option value="error">Errors</option>
        </select>
        <span class="row tight search">
          <input
            type="search"
            aria-label="Search"
            placeholder="Search"
            value={search}
            onInput={(e) => setSearch(e.currentTarget.value)}
            onKeyDown={(e) => e.key === "Enter" && step(e.shiftKey ? 1 : -1)}
          />
          {search && (
            <>
              <output class="muted">{matchCount(matches, position)}</output>
              <Button icon={ChevronUp} label="Earlier match" tone="quiet" onClick={() => step(-1)} />
              <Button icon={ChevronDown} label="Later match" tone="quiet" onClick={() => step(1)} />
              <Button
                icon={Funnel}
                label="Only matching lines"
                tone="quiet"
                pressed={filtering}
                onClick={() => setFiltering(!filtering)}
              />
            </>
          )}
        </span>
        <span class="row tight push">
          <Button
            tone="quiet"
            pressed={pretty}
            onClick={() => {
              style.value = pretty ? "plain" : "pretty";
            }}
          >
            Pretty
          </Button>
          <Button
            icon={Eraser}
            label="Clear the view"
            tone="quiet"
            onClick={() => {
              setClearedAt(live.lines.at(-1)?.seq ?? 0);
              follow();
            }}
          />
        </span>
      </header>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls by keyboard */}
      <div ref={scroller} class="scroller" role="log" aria-label="Lines" aria-live="off" tabIndex={0} onScroll={onScroll}>
        <div class="lines" style={{ "--name-width": `${width}ch` }}>
          {drawn.length === 0 && <p class="empty">{whyEmpty()}</p>}
          {drawn.map((line, i) => (
            <LogLine
              key={line.seq || `gap ${i}`}
              line={line}
              source={named ? sources.get(line.id) : undefined}
              pretty={pretty}
              search={search}
              current={line.seq === current}
            />
          ))}
        </div>
      </div>
      {held && (
        <span class="pill">
          <Button icon={ArrowDown} tone="primary" onClick={follow}>
            {arrived > 0 ? count(arrived, "new line") : "Follow"}
          </Button>
        </span>
      )}
    </section>
  );
}
