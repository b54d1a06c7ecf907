import { Component } from "preact";
import { moment } from "../format";
import type { Line } from "./feed";
import { marked, paint, type Token } from "./paint";

interface Props {
  line: Line;
  /** Who wrote it, unless there is only one. */
  source?: { name: string; hue: number };
  pretty: boolean;
  search: string;
  current: boolean;
}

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
        data-level={line.level}
        data-seq={line.seq}
        data-stream={line.stream}
        aria-current={current || undefined}
      >
        <time dateTime={line.time}>{moment(line.time)}</time>
        {source && <b class={`clip hue${source.hue}`}>{source.name}</b>}
        <span class="message">{marked(paint(line.message, pretty, line.styled), search).map(draw)}</span>
      </div>
    );
  }
}
