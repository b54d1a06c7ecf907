import { Plus } from "lucide-preact";
import { useState } from "preact/hooks";
import { post } from "../api";
import { shortPath } from "../format";
import { Button } from "../parts/Button";
import { Dialog } from "../parts/Dialog";
import { verbatim } from "./controls";
import { FolderBrowser, useFolder } from "./FolderBrowser";
import { useAction, useFocus } from "./hooks";
import type { Findings, Kind } from "./model";
import { Diagnostics, Problem } from "./ReviewView";

interface Props {
  /** The folder has no file, and one is to be made with a first entry of this kind. */
  onCreate: (folder: string, kind: Kind) => void;
  onClose: () => void;
}

export function ProjectForm({ onCreate, onClose }: Props) {
  const [path, setPath] = useState("~");
  const [refused, setRefused] = useState<Findings & { path: string }>();
  const action = useAction();
  const input = useFocus<HTMLInputElement>();
  const shown = useFolder({ base: [], path: path.trim() });
  const folder = shown.reply?.problem ? undefined : shown.reply;
  const canAdd = shown.current && folder?.has_project;
  async function add() {
    const findings = await post<Findings>("/ui/forms/project", { folder: folder?.path });
    if (findings.problem) setRefused({ ...findings, path });
    else onClose();
  }
  return (
    <Dialog title="Add a project" wide onClose={onClose}>
      <form
        class="form"
        onSubmit={(event) => {
          event.preventDefault();
          if (canAdd) action.run(add);
        }}
      >
        <input
          {...verbatim}
          ref={input}
          id="form-folder"
          aria-label="Folder"
          value={path}
          onInput={(event) => setPath(event.currentTarget.value)}
        />
        <FolderBrowser base={[]} shown={shown} onChoose={(chosen) => setPath(shortPath(chosen.path))} />
        {folder?.has_project && <p class="flag">This folder has a project file. Adding it starts nothing.</p>}
        {folder && !folder.has_project && (
          <div class="row wrap">
            <span class="muted">
              No <code>paddock.yaml</code> here. Create one with its first
            </span>
            {(["process", "application", "cluster"] as const).map((kind) => (
              <Button key={kind} icon={Plus} disabled={!shown.current} onClick={() => onCreate(folder.path, kind)}>
                {kind}
              </Button>
            ))}
          </div>
        )}
        {refused?.path === path && (
          <>
            <Problem text={refused.problem} />
            <Diagnostics {...refused} />
          </>
        )}
        <footer>
          <Problem text={action.error} />
          <Button onClick={onClose}>Cancel</Button>
          <Button type="submit" tone="primary" disabled={!canAdd}>
            Add
          </Button>
        </footer>
      </form>
    </Dialog>
  );
}
