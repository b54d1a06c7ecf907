import "./logs.css";
import { ArrowDown, ChevronDown, ChevronUp, Eraser, Funnel } from "lucide-preact";
import { useEffect, useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { count } from "../format";
import { nameOf } from "../model";
import { Button } from "../parts/Button";
import { preference } from "../preference";
import { type Feed, type Line, useFeed } from "./feed";
import { LogLine } from "./LogLine";
import { type Level, levelOf } from "./level";

const style = preference<"plain" | "pretty">("logs", "plain");
const levels: Record<string, (Level | undefined)[]> = { warn: ["warn", "error"], error: ["error"] };
const hues = 5;
// While it follows, only a screenful and a margin is drawn. Scrolling up freezes the buffer and draws all of it.
const lineHeight = 18;
const margin = 20;

interface Props {
  project: string;
  /** Absent for the whole project. */
  application?: string;
  ids: string[];
}

export function LogView({ project, application, ids }: Props) {
  const [chosen, setChosen] = useState("");
  const only = ids.includes(chosen) ? chosen : "";
  const live = useFeed(project, only ? [only] : application ? [application] : [], ids);
  const [frozen, setFrozen] = useState<Feed>();
  const [clearedAt, setClearedAt] = useState(0);
  const [level, setLevel] = useState("");
  const [search, setSearch] = useState("");
  const [filtering, setFiltering] = useState(false);
  const [current, setCurrent] = useState<Line>();
  const scroller = useRef<HTMLDivElement>(null);

  const names = ids.join();
  const sources = useMemo(
    () => new Map(ids.map((id, i) => [id, { name: application ? nameOf(id) : id, hue: i % hues }])),
    [names, application],
  );
  const feed = frozen ?? live;
  const { lines, matches } = useMemo(() => {
    const sought = search.toLowerCase();
    const passing = feed.lines.filter((l) => l.key > clearedAt && (!level || levels[level]?.includes(levelOf(l.message))));
    const matches = sought ? passing.filter((l) => l.message.toLowerCase().includes(sought)) : [];
    return { lines: sought && filtering ? matches : passing, matches };
  }, [feed, clearedAt, level, search, filtering]);
  const drawn = frozen ? lines : lines.slice(-Math.ceil(window.innerHeight / lineHeight) - margin);
  const position = current ? matches.indexOf(current) : -1;

  function follow() {
    setFrozen(undefined);
    setCurrent(undefined);
    scroller.current?.scrollTo({ top: 0 });
  }

  function step(by: 1 | -1) {
    if (matches.length === 0) return;
    setFrozen(feed);
    setCurrent(matches.at(position < 0 ? -1 : (position + by) % matches.length));
  }

  // The scroller is a reversed column, so 0 is the bottom and lines added above move nothing.
  function onScroll() {
    const isAtEnd = (scroller.current?.scrollTop ?? 0) > -4;
    if (!isAtEnd && !frozen) setFrozen(live);
    else if (isAtEnd && !current) setFrozen(undefined);
  }

  useLayoutEffect(() => {
    const box = scroller.current;
    const line = box?.querySelector("[aria-current]");
    if (box && line) box.scrollTop += line.getBoundingClientRect().top - box.getBoundingClientRect().top - box.clientHeight / 2;
  }, [current]);
  useEffect(() => {
    follow();
    setClearedAt(0);
  }, [only, names]);

  const named = ids.length > 1 && !only;
  const width = Math.min(24, Math.max(0, ...[...sources.values()].map((source) => source.name.length)));
  const pretty = style.value === "pretty";
  const arrived = live.total - feed.total;
  return (
    <section class="panel logs" aria-label="Logs">
      <header>
        <h3>Logs</h3>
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
              <output class="muted">
                {position < 0 ? count(matches.length, "line") : `${position + 1} of ${matches.length}`}
              </output>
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
              setClearedAt(live.total);
              follow();
            }}
          />
        </span>
      </header>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls by keyboard */}
      <div ref={scroller} class="scroller" role="log" aria-live="off" tabIndex={0} onScroll={onScroll}>
        <div class="lines" style={{ "--name-width": `${width}ch` }}>
          {lines.length === 0 && (
            <p class="empty">{feed.total > clearedAt ? "No line matches." : "Nothing has been logged yet."}</p>
          )}
          {drawn.map((line) => (
            <LogLine
              key={line.key}
              line={line}
              source={named ? sources.get(line.id) : undefined}
              pretty={pretty}
              search={search}
              current={line === current}
            />
          ))}
        </div>
      </div>
      {frozen && (
        <span class="pill">
          <Button icon={ArrowDown} tone="primary" onClick={follow}>
            {arrived > 0 ? count(arrived, "new line") : "Follow"}
          </Button>
        </span>
      )}
    </section>
  );
}
