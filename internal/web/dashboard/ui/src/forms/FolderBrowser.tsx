import { ArrowUp, Folder as FolderIcon, House } from "lucide-preact";
import { useRef, useState } from "preact/hooks";
import { post } from "../api";
import { shortPath } from "../format";
import { Button } from "../parts/Button";
import { useAction, useReply } from "./hooks";
import type { Folder } from "./model";

const route = "/ui/forms/folder";

export const useFolder = (request: { base: string[]; path: string } | null) => useReply<Folder>(route, request);

interface Props {
  base: string[];
  /** The folder to show. Entering another is choosing it. */
  shown: ReturnType<typeof useFolder>;
  onChoose: (folder: Folder) => void;
}

export function FolderBrowser({ base, shown: { reply: folder, error }, onChoose }: Props) {
  const [filter, setFilter] = useState("");
  const action = useAction();
  const list = useRef<HTMLUListElement>(null);
  const enter = (path: string) =>
    action.run(async () => {
      const entered = await post<Folder>(route, { base, path });
      if (entered.problem) throw new Error(entered.problem);
      // The button that has the focus is about to go.
      if (list.current?.contains(document.activeElement)) list.current.focus();
      setFilter("");
      onChoose(entered);
    });
  const wanted = filter.toLowerCase();
  const names = (folder?.folders ?? []).filter((name) => (wanted ? name.toLowerCase().includes(wanted) : !name.startsWith(".")));
  const problem = action.error || error || folder?.problem;
  return (
    <div class="browser">
      <div class="row">
        <Button icon={ArrowUp} label="Parent folder" tone="quiet" onClick={() => enter(`${folder?.path || "."}/..`)} />
        <Button icon={House} label="Home folder" tone="quiet" onClick={() => enter("~")} />
        <code class="clip muted" title={folder?.path}>
          {shortPath(folder?.path ?? "")}
        </code>
        <input
          class="push"
          aria-label="Filter folders"
          placeholder="Filter"
          value={filter}
          onInput={(event) => setFilter(event.currentTarget.value)}
          onKeyDown={(event) => {
            if (event.key !== "Enter") return;
            event.preventDefault();
            if (filter && names[0]) enter(`${folder?.path}/${names[0]}`);
          }}
        />
      </div>
      <ul ref={list} tabIndex={-1} aria-label="Folders">
        {problem && <li class="notice">{problem}</li>}
        {names.map((name) => (
          <li key={`${folder?.path}/${name}`}>
            <Button icon={FolderIcon} tone="quiet" onClick={() => enter(`${folder?.path}/${name}`)}>
              <span class="clip">{name}</span>
            </Button>
          </li>
        ))}
        {folder && !problem && names.length === 0 && <li class="muted">{filter ? "No folder matches." : "No folders here."}</li>}
        {folder?.cut && <li class="muted">There are more than can be listed; type the path.</li>}
      </ul>
    </div>
  );
}
