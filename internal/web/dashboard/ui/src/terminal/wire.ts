// The protocol is described in internal/web/terminals.go.
import type { Terminal } from "@xterm/xterm";
import { socket } from "../api";
import { link } from "../live";
import { toastError } from "../parts/toast";
import { type Exit, ended, forget } from "./sessions";

const gone = 4000;
const tooLarge = 1009;
const retryAfter = 1000;

/** Connects a terminal to a session, again if need be, and returns how to disconnect it. */
export function wire(terminal: Terminal, id: string): () => void {
  let stream: WebSocket | undefined;
  let retry: number | undefined;
  let typedAhead: Uint8Array<ArrayBuffer>[] = [];
  let muted = false;

  const isOpen = () => stream?.readyState === WebSocket.OPEN;
  const tell = (message: object) => isOpen() && stream?.send(JSON.stringify(message));
  const tellSize = () => tell({ size: { rows: terminal.rows, columns: terminal.cols } });

  function type(keys: Uint8Array<ArrayBuffer>): void {
    if (muted) return;
    if (isOpen()) stream?.send(keys);
    else if (stream?.readyState === WebSocket.CONNECTING) typedAhead.push(keys);
  }

  function draw(message: Uint8Array): void {
    // A write from within a callback is parsed in the same task, so no key press falls in the muted time.
    terminal.write("", () => {
      muted = message[0] !== 1;
      terminal.write(message.subarray(1), () => {
        muted = false;
        tell({ shown: true });
      });
    });
  }

  function connect(): void {
    typedAhead = [];
    stream = socket(`/ui/terminals/${id}/socket`, { rows: String(terminal.rows), columns: String(terminal.cols) });
    stream.binaryType = "arraybuffer";
    stream.onopen = () => {
      terminal.reset();
      tellSize();
      typedAhead.splice(0).forEach(type);
    };
    stream.onmessage = ({ data }: MessageEvent<ArrayBuffer | string>) => {
      if (typeof data !== "string") return draw(new Uint8Array(data));
      const { exit, problem }: { exit?: Exit; problem?: string } = JSON.parse(data);
      if (exit) ended(id, exit);
      if (problem) toastError(problem);
    };
    stream.onclose = ({ code }) => {
      if (code === gone) return forget(id);
      if (code === tooLarge) toastError("The paste was not sent, because it is over 1 MiB. Put it in a file.");
      reconnect();
    };
  }

  function reconnect(): void {
    retry = setTimeout(() => (link.value === "live" ? connect() : reconnect()), retryAfter);
  }

  terminal.onData((text) => type(new TextEncoder().encode(text)));
  terminal.onBinary((text) => type(Uint8Array.from(text, (character) => character.charCodeAt(0))));
  terminal.onResize(tellSize);
  connect();
  return () => {
    clearTimeout(retry);
    const last = stream;
    if (!last) return;
    last.onmessage = last.onclose = null;
    // Closing a socket that has not opened yet is reported as an error.
    if (last.readyState === WebSocket.CONNECTING) last.onopen = () => last.close();
    else last.close();
  };
}
