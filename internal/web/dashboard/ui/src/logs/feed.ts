import { useEffect, useState } from "preact/hooks";
import { socket } from "../api";
import { about, link } from "../live";

export interface Line {
  /** Unique and rising, gaps included. */
  key: number;
  seq?: number;
  time?: string;
  id: string;
  stream?: "stdout" | "stderr";
  message: string;
  /** The message with the colours that its program gave it, if any. */
  styled?: string;
  /** Set on a line that paddock wrote. */
  note?: boolean;
  /** Set on a line that stands for others which are gone. */
  dropped?: boolean;
}

export interface Feed {
  lines: Line[];
  /** How many have ever arrived. It goes on rising once the buffer is full. */
  total: number;
}

const mostCharacters = 8_000_000;

function trimmed(lines: Line[], most: number): Line[] {
  let characters = 0;
  const oldest = lines.findLastIndex((line, i) => {
    characters += line.message.length + (line.styled?.length ?? 0);
    return lines.length - i > most || characters > mostCharacters;
  });
  return lines.slice(oldest + 1);
}

/** useFeed follows the logs of a scope (empty is the whole project), and reads on from where it was when the supervisor comes back. */
export function useFeed(project: string, scope: string[], ids: string[]): Feed {
  const [feed, setFeed] = useState<Feed>({ lines: [], total: 0 });
  // The supervisor expands the scope once, so it is asked again when the ids change.
  const names = [...scope, ...ids].join();
  useEffect(() => {
    let latest: Feed = { lines: [], total: 0 };
    let stream: WebSocket | undefined;
    let nextSeq = 0;
    let frame = 0;
    setFeed(latest);

    function receive(event: MessageEvent<string>) {
      const batch: { lines: Line[]; skipped: number } = JSON.parse(event.data);
      let total = latest.total + batch.skipped;
      for (const line of batch.lines) {
        line.key = ++total;
        line.message ??= "";
        nextSeq = Math.max(nextSeq, (line.seq ?? -1) + 1);
      }
      const kept = batch.skipped ? [] : latest.lines;
      latest = { lines: trimmed(kept.concat(batch.lines), about.peek()?.buffer_lines ?? 0), total };
      // A hidden tab gets no frames, and so does no drawing.
      cancelAnimationFrame(frame);
      frame = requestAnimationFrame(() => setFeed(latest));
    }

    const unsubscribe = link.subscribe((state) => {
      stream?.close();
      if (state !== "live" || ids.length === 0) return;
      stream = socket(`/ui/projects/${project}/logs`, { id: scope, since_seq: String(nextSeq) });
      stream.onmessage = receive;
    });
    return () => {
      unsubscribe();
      cancelAnimationFrame(frame);
      if (!stream) return;
      stream.onmessage = null;
      // Closing one that is still connecting is logged as an error.
      if (stream.readyState === WebSocket.CONNECTING) stream.onopen = () => stream?.close();
      else stream.close();
    };
  }, [project, names]);
  return feed;
}
