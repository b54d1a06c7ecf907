import { type Board, type Project, type Resource, resourcesOf } from "./model";

export const samplesKept = 60;

export interface Usage {
  /** Percent of one core. */
  cpu: number[];
  memory: number[];
}

interface History extends Usage {
  pid: number;
  time: number;
  seconds: number;
}

// Boards come closer together when states change, and so short a span says little of CPU use.
const shortestSpan = 900;

let histories = new Map<string, History>();

export const usageOf = (project: Project, resource: Resource): Usage | undefined => histories.get(`${project.id}:${resource.id}`);

export function recordUsage(board: Board): void {
  const time = Date.parse(board.time);
  const next = new Map<string, History>();
  for (const project of board.projects) {
    for (const { id, pid, cpu_seconds: seconds, memory_bytes: bytes } of resourcesOf(project)) {
      if (pid === null || seconds === null || bytes === null) continue;
      const key = `${project.id}:${id}`;
      let history = histories.get(key);
      if (history?.pid !== pid) {
        history = { pid, time, seconds, cpu: [], memory: [bytes] };
      } else if (time - history.time >= shortestSpan) {
        // The sum falls when a child exits.
        const percent = Math.max(0, ((seconds - history.seconds) * 100_000) / (time - history.time));
        const cpu = [...history.cpu, percent].slice(-samplesKept);
        history = { pid, time, seconds, cpu, memory: [...history.memory, bytes].slice(-samplesKept) };
      }
      next.set(key, history);
    }
  }
  histories = next;
}
