import { shortPath } from "../format";
import { Button } from "../parts/Button";
import { Prose } from "../parts/Prose";
import { linesOf, optionalMark } from "./codecs";
import type { Text } from "./draft";
import { useReply } from "./hooks";
import type { Cluster, Folder, Place } from "./model";

interface Props {
  folder: Folder;
  text: Text;
  onChange: (text: string) => void;
}

export function Scripts({ folder, text, onChange }: Props) {
  if (folder.note) return <p class="muted">{folder.note}</p>;
  if (folder.scripts.length === 0) return null;
  return (
    <fieldset class="row wrap offers" aria-label="Scripts">
      <span class="muted">package.json</span>
      {folder.scripts.map((script) => (
        <span key={script.name} title={script.text}>
          <Button pressed={text === script.command} onClick={() => onChange(script.command)}>
            {script.name}
          </Button>
        </span>
      ))}
    </fieldset>
  );
}

export function EnvFiles({ folder, text, onChange }: Props) {
  if (folder.env_files.length === 0) return null;
  const lines = linesOf(text ?? "");
  return (
    <fieldset class="row wrap offers" aria-label="Env files found">
      <span class="muted">found</span>
      {folder.env_files.map(({ written, names }) => {
        const others = lines.filter((line) => line !== written && line !== written + optionalMark);
        const used = others.length < lines.length;
        return (
          <span key={written} title={names.join(", ")}>
            <Button pressed={used} onClick={() => onChange((used ? others : [...lines, written]).join("\n"))}>
              {written}
            </Button>
          </span>
        );
      })}
    </fieldset>
  );
}

export function Clusters({ place, dataDir, onPick }: { place: Place; dataDir: Text; onPick: (cluster?: Cluster) => void }) {
  const { reply: clusters, error } = useReply<Cluster[]>("/ui/forms/clusters", place);
  if (!clusters?.length) {
    return <p class="muted flag">{error ?? (clusters ? "No cluster was found on this machine." : "Looking for clusters…")}</p>;
  }
  return (
    <fieldset class="clusters" aria-label="Clusters found">
      <label>
        <input type="radio" name="cluster" checked={!dataDir} onChange={() => onPick()} />
        <span>A new cluster</span>
      </label>
      {clusters.map((cluster) => (
        <label key={cluster.data_dir}>
          <input
            type="radio"
            name="cluster"
            disabled={!cluster.values}
            checked={cluster.values?.data_dir === dataDir}
            onChange={() => onPick(cluster)}
          />
          <span>
            <code>{shortPath(cluster.data_dir)}</code>{" "}
            <span class="muted">
              PostgreSQL {cluster.version}, {cluster.running ? `running on ${cluster.port}` : "stopped"}
              {cluster.reason && <Prose text={`; ${cluster.reason}`} />}
            </span>
          </span>
        </label>
      ))}
    </fieldset>
  );
}
