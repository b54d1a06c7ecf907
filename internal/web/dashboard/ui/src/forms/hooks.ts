import { useEffect, useLayoutEffect, useRef, useState } from "preact/hooks";
import { messageOf, post } from "../api";

const typingMS = 120;

/** useReply posts body whenever it changes, and keeps the last reply until the next. A null body asks nothing. */
export function useReply<Reply>(path: string, body: object | null): { reply?: Reply; error?: string; current: boolean } {
  const [last, setLast] = useState<{ reply?: Reply; error?: string; asked: string }>();
  const asked = JSON.stringify(body);
  useEffect(() => {
    if (!body) return;
    const request = new AbortController();
    const ask = () =>
      post<Reply>(path, body, request.signal).then(
        (reply) => request.signal.aborted || setLast({ reply, asked }),
        (error) => request.signal.aborted || setLast({ error: messageOf(error), asked }),
      );
    const timer = setTimeout(ask, last ? typingMS : 0);
    return () => {
      clearTimeout(timer);
      request.abort();
    };
  }, [path, asked]);
  return body ? { ...last, current: last?.asked === asked } : { current: false };
}

/** useAction runs one request at a time, and keeps the failure of the last. */
export function useAction() {
  const [state, setState] = useState({ busy: false, error: "" });
  const running = useRef(false);
  async function run(action: () => Promise<void>): Promise<void> {
    if (running.current) return;
    running.current = true;
    setState({ busy: true, error: "" });
    const error = await action().then(() => "", messageOf);
    running.current = false;
    setState({ busy: false, error });
  }
  return { ...state, run };
}

/** useFocus moves the focus to an element as it appears, and again when cause changes. */
export function useFocus<Element extends HTMLElement>(cause?: unknown) {
  const element = useRef<Element>(null);
  // A dialog that opens with it takes the focus first.
  useLayoutEffect(() => queueMicrotask(() => element.current?.focus()), [cause]);
  return element;
}
