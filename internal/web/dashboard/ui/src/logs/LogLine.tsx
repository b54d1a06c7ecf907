import { Component } from "preact";
import type { Line } from "./feed";
import { levelOf } from "./level";
import { marked, paint, type Token } from "./paint";

interface Props {
  line: Line;
  /** Who wrote it, unless there is only one. */
  source?: { name: string; hue: number };
  pretty: boolean;
  search: string;
  current: boolean;
}

const clock = new Intl.DateTimeFormat("en-GB", { timeStyle: "medium" });

function draw({ text, kind, look, href = kind === "url" ? text : undefined }: Token) {
  if (kind === "found") return <mark>{text}</mark>;
  if (!href)
    return kind || look ? (
      <span class={kind} style={look}>
        {text}
      </span>
    ) : (
      text
    );
  return (
    <a href={href} style={look} target="_blank" rel="noreferrer">
      {text}
    </a>
  );
}

export class LogLine extends Component<Props> {
  override shouldComponentUpdate(next: Props): boolean {
    return (["line", "source", "pretty", "search", "current"] as const).some((name) => next[name] !== this.props[name]);
  }

  render({ line, source, pretty, search, current }: Props) {
    if (line.dropped) return <div class="line gap">Some lines of {line.id} are no longer kept.</div>;
    return (
      <div
        class={line.note ? "line note" : "line"}
        data-level={levelOf(line.message)}
        data-stream={line.stream}
        aria-current={current || undefined}
      >
        <time dateTime={line.time}>{clock.format(new Date(line.time ?? 0))}</time>
        {source && <b class={`clip hue${source.hue}`}>{source.name}</b>}
        <span class="message">{marked(paint(line.message, pretty, line.styled), search).map(draw)}</span>
      </div>
    );
  }
}
