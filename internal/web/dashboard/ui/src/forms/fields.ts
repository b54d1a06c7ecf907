import * as codecs from "./codecs";
import type { Kind } from "./model";

export interface Field {
  /** Its path in the entry, with dots. */
  key: string;
  label: string;
  control: "line" | "lines" | "folder" | "flag" | "choice" | "needs" | "table";
  codec: codecs.Codec;
  hint?: string;
  placeholder?: string;
  choices?: string[];
  /** What a table's row is called. */
  item?: string;
  /** For a table of maps, the one key of each that its second column holds. */
  inner?: string;
}

/** The first section is always open, and has no title. */
export interface Section {
  title: string;
  fields: Field[];
}

function field(key: string, label: string, rest: Partial<Field> = {}): Field {
  return { key, label, control: "line", codec: codecs.text, ...rest };
}

const flag = (key: string, label: string, hint: string, byDefault = false) =>
  field(key, label, { control: "flag", codec: codecs.flag(byDefault), hint });
const lines = (key: string, label: string, hint: string) => field(key, label, { control: "lines", codec: codecs.list, hint });
const folder = (key: string, label: string, hint: string) => field(key, label, { control: "folder", hint });
const table = (key: string, label: string, item: string, rest: Partial<Field>) =>
  field(key, label, { control: "table", item, ...rest });

const portHint = "A number, `auto` or `prefer 3000`.";
const description = field("description", "Description");
const enabled = flag("enabled", "Enabled", "Otherwise it runs only when named or needed.", true);
const optional = flag("optional", "Optional", "Its failure holds nothing up.");
const needs = field("needs", "Needs", { control: "needs", codec: codecs.list });
const repo = folder("repo", "Repository", "Relative to the project's file.");
const path = lines("path", "PATH", "Folders of the repository to put first, one a line.");
const hostname = field("hostname", "Hostname", {
  codec: codecs.hostname,
  hint: "`true`, or a name such as `www`, under `.localhost`.",
});
const restart = field("restart", "Restart", { control: "choice", choices: ["no", "on-failure", "always"] });
const command = (key: string, label: string, hint?: string) =>
  field(key, label, { control: "lines", codec: codecs.command, hint });
const environment = [
  field("env_file", "Env files", {
    control: "lines",
    codec: codecs.envFiles,
    hint: "One a line, and later ones win. Add `(optional)` after one that may be missing.",
  }),
  table("env", "Variables", "variable", { codec: codecs.variable, placeholder: "value" }),
];

export const sectionsOf: Record<Kind, Section[]> = {
  application: [
    { title: "", fields: [description, repo, ...environment] },
    { title: "More", fields: [enabled, path] },
  ],
  process: [
    {
      title: "",
      fields: [
        repo,
        folder("dir", "Working folder", "Inside the repository."),
        command("command", "Command", 'A shell string, or `["program", "argument"]` for no shell.'),
        field("port", "Port", { codec: codecs.port, placeholder: "none", hint: `${portHint} The process gets it as \`PORT\`.` }),
        needs,
        ...environment,
      ],
    },
    {
      title: "Preset",
      fields: [
        field("uses", "Preset", {
          placeholder: "redis",
          hint: "In place of a command: a built-in server, or the path of a preset.",
        }),
        table("with", "Options", "option", { codec: codecs.mounts, placeholder: "value" }),
      ],
    },
    {
      title: "Readiness",
      fields: [
        field("ready.http", "HTTP path", {
          placeholder: "/healthz",
          hint: "Give one of these four. With none, it is ready once its port accepts connections.",
        }),
        field("ready.log", "Log pattern", { codec: codecs.exact }),
        field("ready.tcp", "TCP address", { codec: codecs.number, placeholder: "port or host:port" }),
        command("ready.exec", "Probe command"),
        field("ready.timeout", "Timeout", { placeholder: "5m" }),
      ],
    },
    {
      title: "Restarting and stopping",
      fields: [
        flag("once", "Job", "It is done once it exits with 0."),
        lines("inputs", "Inputs", "Globs, one a line. A job runs again only when these files change."),
        lines("watch", "Watch", "Globs, one a line. It restarts when these files change."),
        field("schedule", "Schedule", { placeholder: "*/15 * * * *", hint: "It is then a job that runs at those times." }),
        restart,
        field("max_restarts", "Most restarts", { codec: codecs.number, placeholder: "5" }),
        command("stop.command", "Stop command"),
        field("stop.signal", "Stop signal", { placeholder: "SIGTERM" }),
        field("stop.grace", "Grace", { placeholder: "5s" }),
      ],
    },
    {
      title: "More",
      fields: [
        description,
        enabled,
        optional,
        hostname,
        field("replicas", "Replicas", { codec: codecs.number, placeholder: "1" }),
        flag("daemon", "Daemon", "What it detaches is followed and stopped too."),
        flag("tty", "Terminal", "It gets one, for `paddock attach`."),
        table("ports", "Further ports", "port", { codec: codecs.port, placeholder: "auto" }),
        path,
      ],
    },
  ],
  container: [
    {
      title: "",
      fields: [
        field("image", "Image", { placeholder: "axllent/mailpit" }),
        command("command", "Command", "With none, the image's."),
        field("port", "Port", {
          codec: codecs.containerPort,
          placeholder: "none",
          hint: "The port inside, as `80`, `80 prefer 8080` or `80 host 8080`.",
        }),
        table("volumes", "Volumes", "volume", { codec: codecs.mounts, placeholder: "/data" }),
        needs,
        ...environment,
      ],
    },
    {
      title: "More",
      fields: [
        description,
        enabled,
        optional,
        hostname,
        restart,
        field("ready.http", "Ready at path", { placeholder: "/healthz" }),
        table("ports", "Further ports", "port", { codec: codecs.containerPort, placeholder: "80" }),
      ],
    },
  ],
  dev_daemon: [
    {
      title: "",
      fields: [
        field("port", "Port", { codec: codecs.port, placeholder: "auto", hint: portHint }),
        folder("workspace", "Workspace", "The folder that it opens."),
        lines("plugins", "Plugins", "Their folders, one a line."),
        flag("fake_agent", "Fake agent", "It gets an agent that needs no account."),
        flag("keep_home", "Keep home", "Its home outlasts `paddock down`."),
        needs,
      ],
    },
    { title: "More", fields: [description, enabled, optional] },
  ],
  cluster: [
    {
      title: "",
      fields: [
        folder("data_dir", "Data directory", "That of a cluster which exists. Without one, paddock creates and keeps it."),
        field("version", "Version", { codec: codecs.number, placeholder: "a major version, such as 17" }),
        field("port", "Port", { codec: codecs.port, hint: portHint }),
        table("databases", "Databases", "database", { inner: "owner", placeholder: "owner (optional)" }),
        table("roles", "Roles", "role", { inner: "password", codec: codecs.exact, placeholder: "password (optional)" }),
      ],
    },
    {
      title: "Connection",
      fields: [
        field("user", "User"),
        field("password", "Password", { codec: codecs.exact, hint: `\`\${{ env.NAME }}\` keeps it out of the file.` }),
        field("maintenance_database", "Maintenance database", { placeholder: "postgres" }),
      ],
    },
    {
      title: "More",
      fields: [
        description,
        enabled,
        optional,
        needs,
        folder("bin_dir", "Programs", "The folder that holds `pg_ctl`."),
        field("log_file", "Log file"),
        table("settings", "Settings", "setting", { codec: codecs.number, placeholder: "value" }),
      ],
    },
  ],
};
