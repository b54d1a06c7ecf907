import { batch, signal } from "@preact/signals";
import { socket } from "./api";
import type { About, Board } from "./model";
import { recordUsage } from "./usage";

/** The latest board. It stays as it was while the supervisor is away. */
export const board = signal<Board | null>(null);
/** A new value for each connection. */
export const about = signal<About | null>(null);
export const link = signal<"connecting" | "live" | "away">("connecting");

const firstRetry = 250;
const longestRetry = 2000;
// A board comes every second, so this long without one means a supervisor that is suspended.
const longestSilence = 8000;
let silence = 0;

export function connect(retry = firstRetry): void {
  const stream = socket("/ui/board");
  let pause = retry;
  stream.onmessage = (event) => {
    const message: { about?: About; board?: Board } = JSON.parse(event.data);
    pause = firstRetry;
    clearTimeout(silence);
    silence = setTimeout(() => (link.value = "away"), longestSilence);
    // Another build has another page.
    if (message.about && about.value && message.about.build.time !== about.value.build.time) location.reload();
    batch(() => {
      if (message.about) about.value = message.about;
      if (message.board) {
        recordUsage(message.board);
        board.value = message.board;
        link.value = "live";
      }
    });
  };
  stream.onclose = () => {
    link.value = "away";
    setTimeout(() => connect(Math.min(2 * pause, longestRetry)), pause);
  };
}
