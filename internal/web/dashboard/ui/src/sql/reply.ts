// internal/web/sqlconsole defines the same shapes.

export interface Result {
  columns: { name: string; kind: "number" | "boolean" | "json" | "bytes" | "text" | "" }[];
  rows: (string | null)[][];
  command: string | null;
  capped: boolean;
  overflowed: boolean;
  clipped: boolean;
}

export interface Reply {
  results: Result[];
  notices: string[];
  results_left_out: number;
  notices_left_out: number;
  error?: string;
  error_parts?: { headline: string; caret: string; notes: string };
  position?: number;
  remedy?: string;
  problem?: string;
  fate?: "committed" | "as_written" | "undone" | "partly" | "unknown";
  milliseconds: number;
}
