import { batch, computed, effect, signal } from "@preact/signals";
import { get, post } from "../api";
import { about } from "../live";
import type { Project, Resource } from "../model";
import { toastError } from "../parts/toast";
import { preference } from "../preference";

export interface Exit {
  success: boolean;
  text: string;
}

export interface Session {
  id: string;
  project: string;
  /** It has one of these two. */
  resource: string;
  task: string;
  dir: string;
  exit: Exit | null;
}

export const sessions = signal<Session[]>([]);
export const chosen = preference<string>("terminal", "");
export const current = computed(() => sessions.value.find((s) => s.id === chosen.value) ?? sessions.value.at(-1));
export const dock = preference<"hidden" | "half" | "full">("dock", "half");
/** The session that is to take the keyboard, once it can. */
export const wantsFocus = signal<string | null>(null);

export function show(session: Session): void {
  batch(() => {
    chosen.value = wantsFocus.value = session.id;
    if (dock.value === "hidden") dock.value = "half";
  });
}

let latestRefresh = 0;
// A shell is still listed while it is ending.
const forgotten = new Set<string>();

async function refresh(): Promise<void> {
  const turn = ++latestRefresh;
  // The page already says so when the supervisor is away.
  const listed = await get<Session[]>("/ui/terminals").catch(() => null);
  if (listed && turn === latestRefresh) sessions.value = listed.filter((s) => !forgotten.has(s.id));
}

export const start = (project: Project, resource: Resource) =>
  open(`/ui/projects/${project.id}/terminals`, { resource: resource.id });

export const runTask = (project: Project, task: string) => open(`/ui/projects/${project.id}/tasks`, { task });

let isDoubleClick = false;
addEventListener("click", (event) => (isDoubleClick = event.detail > 1), { capture: true });

async function open(path: string, what: object): Promise<void> {
  if (isDoubleClick) return;
  try {
    const { session, problem } = await post<{ session: Session | null; problem?: string }>(path, {
      ...what,
      rows: 24,
      columns: 80,
    });
    if (session) show(session);
    else toastError(problem);
    await refresh();
  } catch (error) {
    toastError(error);
  }
}

export function forget(id: string): void {
  forgotten.add(id);
  const hadKeyboard = id === current.value?.id && document.activeElement?.closest(".dock");
  sessions.value = sessions.value.filter((s) => s.id !== id);
  if (hadKeyboard) wantsFocus.value = current.value?.id ?? null;
}

export function close(id: string): void {
  forget(id);
  post(`/ui/terminals/${id}/close`).catch(toastError);
}

/** A task, or a shell that failed, keeps its tab, so that its last words can be read. */
export function ended(id: string, exit: Exit): void {
  if (exit.success && !sessions.value.find((s) => s.id === id)?.task) close(id);
  else sessions.value = sessions.value.map((s) => (s.id === id ? { ...s, exit } : s));
}

/** Ctrl+` shows and hides the dock, and so is the keyboard's way out of a shell. */
export const isToggle = (event: KeyboardEvent): boolean => event.ctrlKey && event.code === "Backquote";

effect(() => {
  if (about.value) void refresh();
});
// Another window may have opened or closed one.
addEventListener("focus", () => about.value && refresh());
