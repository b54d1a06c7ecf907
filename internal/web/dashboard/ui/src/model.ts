// What the supervisor sends. internal/web/board and internal/core/api define the same shapes.

export type State =
  "stopped" | "asleep" | "waiting" | "blocked" | "starting" | "ready" | "unhealthy" | "stopping" | "crashed" | "done";
export type Status = "ready" | "partial" | "starting" | "stopping" | "failed" | "stopped" | "asleep";

export interface Resource {
  id: string;
  kind: string;
  state: State;
  reason: string | null;
  pid: number | null;
  port: number | null;
  ports: Record<string, number>;
  restarts: number;
  exit_code: number | null;
  url: string | null;
  public_url: string | null;
  optional: boolean;
  /** Set while there is something to stop. */
  started_at: string | null;
  cpu_seconds: number | null;
  memory_bytes: number | null;
  description: string;
  enabled: boolean;
  job: boolean;
  page: boolean;
  needs: string[];
  dir: string;
  command: string;
  last_error: string;
  schedule: string;
  next_run?: string | null;
  lent?: boolean;
  /** The id that the file gives to it and the other replicas. */
  replica_of: string;
  has_data: boolean;
  /** The main checkout runs it. */
  shared: boolean;
  listening: number[];
  icon: string;
}

export interface Application {
  id: string;
  name: string;
  /** "application", or the kind of its one resource. */
  kind: string;
  description: string;
  status: Status;
  resources: Resource[];
}

export interface Diagnostic {
  file: string;
  line: number;
  column: number;
  severity: "error" | "warning";
  message: string;
}

export interface Checkout {
  repository: string;
  within: string;
  branch: string;
  main: boolean;
  removed?: boolean;
}

export interface Project {
  id: string;
  name: string;
  path: string;
  checkout?: Checkout;
  file: string;
  status: Status;
  revision: string;
  edited: boolean;
  diagnostics: Diagnostic[];
  warnings: string[];
  applications: Application[];
  tasks: { name: string; description: string }[];
}

export interface Board {
  time: string;
  projects: Project[];
}

export interface About {
  build: { version: string; time: string };
  pid: number;
  url: string;
  home: string;
  data_dir: string;
  env_file: string;
  terminals: boolean;
  buffer_lines: number;
  scan_interval_ms: number;
  settings: { name: string; value: string; default: string }[];
}

export interface Change {
  id: string;
  action: "start" | "restart" | "update" | "stop" | "forget" | "blocked";
  reason: string;
  fields: { path: string; from: string | null; to: string | null }[] | null;
}

export interface Port {
  port: number;
  address: string;
  pid: number | null;
  command: string | null;
  ownership: "managed" | "unmanaged" | "ambiguous" | "unknown";
  candidates: { project: string; id: string; confidence: string }[];
}

export const resourcesOf = (project: Project): Resource[] => project.applications.flatMap((a) => a.resources);

/** The name of a resource within its application. */
export const nameOf = (id: string): string => id.slice(id.indexOf("/") + 1);

export const pageOf = (project: Project, id: string): string => `/applications/${project.id}:${id.split("/")[0]}`;
