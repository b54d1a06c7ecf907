import { useEffect, useState } from "preact/hooks";
import { socket } from "../api";
import { about, link } from "../live";
import type { Level } from "./level";

export interface Line {
  /** It is 0 on a line that stands for others which are gone. */
  seq: number;
  time: string;
  id: string;
  stream: "stdout" | "stderr";
  message: string;
  level?: Level;
  /** The message with the colours that its program gave it, if any. */
  styled?: string;
  /** Set on a line that paddock wrote. */
  note?: boolean;
  dropped?: boolean;
}

/** A Source is the part of a project's stored log that a view shows. No ids mean all. */
export interface Source {
  project: string;
  filter: { id: string[]; level: string; text: string };
}

export interface Feed {
  lines: Line[];
  /** How many have ever arrived. It goes on rising once the buffer is full. */
  total: number;
  /** False until the supervisor has answered. */
  known: boolean;
}

const mostCharacters = 8_000_000;
const retryAfter = 1000;

function trimmed(lines: Line[], most: number): Line[] {
  let characters = 0;
  const oldest = lines.findLastIndex((line, i) => {
    characters += line.message.length + (line.styled?.length ?? 0);
    return lines.length - i > most || characters > mostCharacters;
  });
  return lines.slice(oldest + 1);
}

/** useFeed follows the end of a source, and reads on from where it was after a break. */
export function useFeed({ project, filter }: Source, ids: string[]): Feed {
  const [feed, setFeed] = useState<Feed>({ lines: [], total: 0, known: false });
  // The supervisor expands an application once, so it is asked again when the ids change.
  const asked = JSON.stringify([project, filter, ids]);
  useEffect(() => {
    let latest: Feed = { lines: [], total: 0, known: ids.length === 0 };
    let stream: WebSocket | undefined;
    let nextSeq = 0;
    let frame = 0;
    let retry = 0;
    setFeed(latest);

    function receive(event: MessageEvent<string>) {
      const batch: { lines: Line[]; skipped: number } = JSON.parse(event.data);
      for (const line of batch.lines) nextSeq = Math.max(nextSeq, line.seq + 1);
      const kept = batch.skipped ? [] : latest.lines;
      const lines = trimmed(kept.concat(batch.lines), about.peek()?.buffer_lines ?? 0);
      latest = { lines, total: latest.total + batch.skipped + batch.lines.length, known: true };
      // A hidden tab gets no frames, and so does no drawing.
      cancelAnimationFrame(frame);
      frame = requestAnimationFrame(() => setFeed(latest));
    }

    function disconnect() {
      clearTimeout(retry);
      const last = stream;
      if (!last) return;
      last.onmessage = last.onclose = null;
      // Closing one that is still connecting is logged as an error.
      if (last.readyState === WebSocket.CONNECTING) last.onopen = () => last.close();
      else last.close();
    }

    function connect() {
      disconnect();
      if (link.peek() !== "live" || ids.length === 0) return;
      stream = socket(`/ui/projects/${project}/logs`, { ...filter, from: String(nextSeq) });
      stream.onmessage = receive;
      // The supervisor hangs up on a tab that has stalled.
      stream.onclose = () => {
        retry = setTimeout(connect, retryAfter);
      };
    }

    const unsubscribe = link.subscribe(connect);
    return () => {
      unsubscribe();
      disconnect();
      cancelAnimationFrame(frame);
    };
  }, [asked]);
  return feed;
}
