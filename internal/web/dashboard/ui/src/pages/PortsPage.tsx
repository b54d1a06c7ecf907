import { RotateCw } from "lucide-preact";
import { useEffect, useState } from "preact/hooks";
import { useLocation } from "preact-iso/router";
import { get, post } from "../api";
import { labelOf } from "../checkouts";
import { count } from "../format";
import { about, board, link } from "../live";
import { type Port, pageOf } from "../model";
import { Button } from "../parts/Button";
import { Dialog } from "../parts/Dialog";
import { toast, toastError } from "../parts/toast";
import { useTitle } from "./title";

const projectAt = (path: string | undefined) => board.value?.projects.find((p) => p.path === path);

/** One process on one port is one row, however many addresses it listens on. */
function merged(ports: Port[]): Port[] {
  const rows = new Map<string, Port>();
  for (const port of ports) {
    const key = `${port.port} ${port.pid}`;
    const earlier = rows.get(key);
    rows.set(key, earlier ? { ...earlier, address: `${earlier.address}, ${port.address}` } : port);
  }
  return [...rows.values()];
}

function usePorts(): [Port[] | undefined, () => void] {
  const [ports, setPorts] = useState<Port[]>();
  const live = link.value === "live";
  const interval = about.value?.scan_interval_ms;
  const scan = () => void get<{ ports: Port[] }>("/api/ports").then((reply) => setPorts(merged(reply.ports)), toastError);
  useEffect(() => {
    if (!live) return;
    scan();
    const timer = interval ? setInterval(() => document.hidden || scan(), interval) : undefined;
    return () => clearInterval(timer);
  }, [live, interval]);
  return [ports, scan];
}

function Owner({ port }: { port: Port }) {
  if (port.pid === about.value?.pid) return <span class="muted">paddock itself</span>;
  return (
    <>
      {port.ownership !== "managed" && <span class="muted">{port.ownership}</span>}
      {port.candidates.map(({ project: path, id, confidence }) => {
        const project = projectAt(path);
        return (
          <div key={path + id}>
            {port.ownership !== "managed" && <span class="muted">perhaps </span>}
            <a href={project && pageOf(project, id)} title={path}>
              <span class="muted">{project ? labelOf(project) : path} / </span>
              {id}
            </a>{" "}
            <span class="tag">{confidence}</span>
          </div>
        );
      })}
    </>
  );
}

function StopDialog({ port, onClose, onStopped }: { port: Port; onClose: () => void; onStopped: () => void }) {
  const [busy, setBusy] = useState(false);
  const owner = port.ownership === "managed" ? port.candidates[0] : undefined;
  const project = projectAt(owner?.project);
  async function stop() {
    setBusy(true);
    try {
      const body = { project: project?.id, pid: port.pid };
      const { remaining } = await post<{ remaining: Port[] }>(`/api/ports/${port.port}/stop`, body).catch(async (error) => {
        // Its owner may have left by itself meanwhile.
        const { ports } = await get<{ ports: Port[] }>("/api/ports");
        if (ports.some((other) => other.port === port.port)) throw error;
        return { remaining: [] };
      });
      if (remaining.length) toastError(`Port ${port.port} is still held, now by ${remaining[0]?.command ?? "an unknown owner"}.`);
      else toast(`Port ${port.port} is free.`);
    } catch (error) {
      toastError(error);
    }
    onStopped();
    onClose();
  }
  return (
    <Dialog title={`Free port ${port.port}?`} onClose={onClose}>
      <p>
        {owner
          ? `This stops ${owner.id} of ${project ? labelOf(project) : owner.project}.`
          : `Paddock did not start this process. Pid ${port.pid} alone gets SIGTERM, then SIGKILL.`}
      </p>
      <pre class="quoted">{port.command}</pre>
      <footer>
        <Button onClick={onClose}>Cancel</Button>
        <Button tone="danger" disabled={busy} onClick={stop}>
          {busy ? "Stopping…" : "Stop it"}
        </Button>
      </footer>
    </Dialog>
  );
}

export function PortsPage() {
  useTitle("Ports");
  const { query, route } = useLocation();
  const { q: text = "", owner = "" } = query;
  const [ports, scan] = usePorts();
  const [stopping, setStopping] = useState<Port>();
  const filter = (change: Record<string, string>) =>
    route(`/ports?${new URLSearchParams(Object.entries({ q: text, owner, ...change }).filter(([, value]) => value))}`, true);
  const words = (p: Port) => [
    p.port,
    p.address,
    p.pid,
    p.command,
    ...p.candidates.flatMap((c) => [c.id, projectAt(c.project)?.name]),
  ];
  const shown = ports?.filter(
    (p) => (!owner || p.ownership === owner) && words(p).join(" ").toLowerCase().includes(text.toLowerCase()),
  );
  const isStranger = (p: Port) =>
    p.pid !== null && p.candidates.every((c) => c.confidence === "medium" || c.confidence === "low");
  const canStop = (p: Port) => (p.ownership === "managed" || isStranger(p)) && p.pid !== about.value?.pid;
  return (
    <>
      <header class="row wrap">
        <h1>Ports</h1>
        <span class="muted path">{shown && count(shown.length, "listener")}</span>
        <input
          type="search"
          aria-label="Filter"
          placeholder="Port, pid or command"
          value={text}
          onInput={(e) => filter({ q: e.currentTarget.value })}
        />
        <select aria-label="Owner" value={owner} onChange={(e) => filter({ owner: e.currentTarget.value })}>
          <option value="">Any owner</option>
          {["managed", "unmanaged", "ambiguous", "unknown"].map((ownership) => (
            <option key={ownership}>{ownership}</option>
          ))}
        </select>
        <Button icon={RotateCw} label="Scan again" onClick={scan} />
      </header>
      <section class="panel">
        <table class="list port-list">
          <thead>
            <tr>
              <th>Port</th>
              <th>Address</th>
              <th>Owner</th>
              <th>Pid</th>
              <th>Command</th>
              <td />
            </tr>
          </thead>
          <tbody>
            {shown?.map((port) => (
              <tr key={`${port.port} ${port.pid}`}>
                <td class="ports">
                  <a href={`http://localhost:${port.port}`} target="_blank" rel="noreferrer">
                    {port.port}
                  </a>
                </td>
                <td class="mono muted">{port.address}</td>
                <td>
                  <Owner port={port} />
                </td>
                <td class="mono muted">{port.pid}</td>
                <td class="mono clip" title={port.command ?? ""}>
                  {port.command}
                </td>
                <td>
                  {canStop(port) && (
                    <Button label={`Stop port ${port.port}`} tone="quiet" onClick={() => setStopping(port)}>
                      Stop
                    </Button>
                  )}
                </td>
              </tr>
            ))}
          </tbody>
        </table>
        {!shown && <p class="empty">Scanning…</p>}
        {shown?.length === 0 && <p class="empty">No listener matches.</p>}
      </section>
      {stopping && <StopDialog port={stopping} onClose={() => setStopping(undefined)} onStopped={scan} />}
    </>
  );
}
