// What the forms send and receive. internal/web/forms and internal/web/folders define the same shapes.
import type { Diagnostic } from "../model";

export type Kind = "application" | "process" | "cluster" | "container" | "dev_daemon";

/** A known project, or the folder of one to add. */
export type Place = { project: string } | { folder: string };

/** With no name it is an entry to add. */
export interface Target {
  kind: Kind;
  application: string;
  name: string;
}

/** A value as the file has it. Every scalar is text, and `true` stands for one that may be a secret. */
export type Written = string | null | true | Written[] | { pairs: Pair[] };

export interface Pair {
  key: string;
  value: Written;
}

export interface Entry {
  file: string;
  base: string;
  repo: string;
  version: string;
  values: Pair[];
  needable: string[];
  override: { file: string; keys: string[] } | null;
  problem?: string;
}

export interface KeyChange {
  path: string[];
  value?: unknown;
  delete?: boolean;
  rename?: string;
}

export interface Findings {
  diagnostics: (Diagnostic & { text: string })[];
  problem?: string;
}

export interface Review extends Findings {
  diff: { mark: "+" | "-" | " " | "@"; number: number; text: string }[];
  notes: string[];
  stale: boolean;
  saved: boolean;
  project: string;
}

export interface Folder {
  path: string;
  written: string;
  folders: string[];
  cut: boolean;
  has_project: boolean;
  scripts: { name: string; text: string; command: string }[];
  env_files: { written: string; names: string[] }[];
  problem?: string;
  note?: string;
}

export interface Cluster {
  data_dir: string;
  version: number | null;
  running: boolean;
  port: number | null;
  /** Why it is not offered. */
  reason: string | null;
  name: string;
  values: Record<string, string> | null;
}

export const pairsOf = (value: Written | undefined): Pair[] =>
  typeof value === "object" && value !== null && "pairs" in value ? value.pairs : [];

export const valueAt = (value: Written | undefined, path: string[]): Written | undefined =>
  path.reduce((inner, key) => pairsOf(inner).find((pair) => pair.key === key)?.value, value);
