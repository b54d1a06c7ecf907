type Query = Record<string, string | string[]>;

function withQuery(path: string, query: Query): string {
  const pairs = Object.entries(query).flatMap(([name, values]) => [values].flat().map((value) => [name, value]));
  return pairs.length ? `${path}?${new URLSearchParams(pairs)}` : path;
}

// Under WSL the supervisor cannot tell whose browser this is. Unlike a cookie, this goes to no other port of localhost.
const sessionKey = "paddock.session";
const session = () => localStorage.getItem(sessionKey) ?? undefined;

/** Trades the ticket that `paddock open` has put in the address, if it has. */
export async function signIn(): Promise<void> {
  const ticket = new URLSearchParams(location.hash.slice(1)).get("ticket");
  if (!ticket) return;
  history.replaceState(null, "", location.pathname + location.search);
  localStorage.setItem(sessionKey, await post<string>(withQuery("/ui/session", { ticket })));
}

export const noAnswer = "The supervisor does not answer. `paddock open` starts it.";

async function request<Reply>(path: string, init: RequestInit): Promise<Reply> {
  const failWith = (message: string) => (error: unknown) => {
    throw init.signal?.aborted ? error : new Error(message);
  };
  const response = await fetch(path, {
    ...init,
    headers: { ...init.headers, ...(session() && { Authorization: `Bearer ${session()}` }) },
  }).catch(failWith(noAnswer));
  const reply = await response.json().catch(failWith(`Cannot read the supervisor's answer (status ${response.status}).`));
  if (!response.ok) throw new Error(reply.error);
  return reply;
}

/** get and post reject with an Error whose message is fit to show. */
export function get<Reply>(path: string, query: Query = {}, signal?: AbortSignal): Promise<Reply> {
  return request(withQuery(path, query), { signal });
}

export function post<Reply>(path: string, body: unknown = {}, signal?: AbortSignal): Promise<Reply> {
  return request(path, { method: "POST", body: JSON.stringify(body), headers: { "Content-Type": "application/json" }, signal });
}

export function socket(path: string, query: Query = {}): WebSocket {
  return new WebSocket(`ws://${location.host}${withQuery(path, query)}`, session());
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));
