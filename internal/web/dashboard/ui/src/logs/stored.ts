import { useEffect, useState } from "preact/hooks";
import { get } from "../api";
import type { Line, Source } from "./feed";

/** A Held is a stretch of the stored log that stays still while it is read. */
export interface Held {
  lines: Line[];
  /** These are true once there is known to be nothing more on that side. */
  isFirst?: boolean;
  isLast?: boolean;
}

const mostHeld = 3000;

async function page({ project, filter }: Source, side: { from: number } | { before: number }): Promise<Line[]> {
  const place: Record<string, string> = "from" in side ? { from: String(side.from) } : { before: String(side.before) };
  return (await get<{ lines: Line[] }>(`/ui/projects/${project}/lines`, { ...filter, ...place })).lines;
}

export async function around(source: Source, seq: number): Promise<Held> {
  const [above, below] = await Promise.all([page(source, { before: seq }), page(source, { from: seq })]);
  return { lines: [...above, ...below] };
}

export async function withEarlier(source: Source, held: Held): Promise<Held> {
  const earlier = await page(source, { before: held.lines.find((line) => line.seq)?.seq ?? 1 });
  const lines = [...earlier, ...held.lines];
  return { lines: lines.slice(0, mostHeld), isFirst: earlier.length === 0, isLast: held.isLast && lines.length <= mostHeld };
}

export async function withLater(source: Source, held: Held): Promise<Held> {
  const later = await page(source, { from: (held.lines.findLast((line) => line.seq)?.seq ?? 0) + 1 });
  const lines = [...held.lines, ...later];
  return {
    lines: lines.slice(-mostHeld),
    isFirst: held.isFirst && lines.length <= mostHeld,
    isLast: !later.some((line) => line.seq),
  };
}

/** useMatches returns the numbers of the lines that hold a text: those stored, and those of `arrived` since. */
export function useMatches({ project, filter }: Source, text: string, arrived: Line[]): number[] | undefined {
  const [found, setFound] = useState<{ asked: string; numbers: number[] }>();
  const query = { ...filter, text };
  const asked = JSON.stringify([project, query]);
  useEffect(() => {
    if (!text) return;
    const request = new AbortController();
    // The page already says so when the supervisor is away.
    get<number[]>(`/ui/projects/${project}/matches`, query, request.signal).then(
      (numbers) => setFound({ asked, numbers }),
      () => {},
    );
    return () => request.abort();
  }, [asked]);
  const numbers = found?.asked === asked ? found.numbers : undefined;
  useEffect(() => {
    if (!numbers) return;
    const [last, sought] = [numbers.at(-1) ?? 0, text.toLowerCase()];
    const more = arrived.filter((line) => line.seq > last && line.message.toLowerCase().includes(sought));
    if (more.length > 0) setFound({ asked, numbers: [...numbers, ...more.map((line) => line.seq)].slice(-mostMatches) });
  }, [arrived, numbers]);
  return numbers;
}

/** The supervisor gives no more than this. */
export const mostMatches = 10_000;
