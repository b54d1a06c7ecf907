import { useEffect, useState } from "preact/hooks";
import { messageOf, post } from "../api";
import { bytes, moment } from "../format";
import { Button } from "../parts/Button";
import { Confirm } from "../parts/Confirm";
import { Prose } from "../parts/Prose";

interface Listing {
  snapshots: { name: string; taken_at: string; bytes: number | null }[];
  problem?: string;
}

interface Props {
  project: string;
  resource: string;
  database: string;
}

export function Snapshots({ project, resource, database }: Props) {
  const [listing, setListing] = useState<Listing>({ snapshots: [] });
  const [name, setName] = useState("");
  const [busy, setBusy] = useState(false);
  const [asking, setAsking] = useState<{ action: "restore" | "delete"; name: string }>();
  async function send(deed: { action?: string; name?: string }) {
    setBusy(true);
    const request = post<Listing>(`/ui/projects/${project}/snapshots`, { resource, database, ...deed });
    setListing(await request.catch((error) => ({ ...listing, problem: messageOf(error) })));
    setBusy(false);
  }
  useEffect(() => void send({}), []);
  const verb = asking?.action === "restore" ? "Restore" : "Delete";
  return (
    <section class="snapshots" aria-label="Snapshots" aria-busy={busy}>
      {listing.snapshots.map((snapshot) => (
        <div key={snapshot.name} class="row">
          <b class="clip">{snapshot.name}</b>
          <span class="muted">
            {moment(snapshot.taken_at)}
            {snapshot.bytes !== null && `, ${bytes(snapshot.bytes)}`}
          </span>
          <span class="push" />
          <Button disabled={busy} onClick={() => setAsking({ action: "restore", name: snapshot.name })}>
            Restore…
          </Button>
          <Button disabled={busy} onClick={() => setAsking({ action: "delete", name: snapshot.name })}>
            Delete…
          </Button>
        </div>
      ))}
      <form
        class="row wrap"
        onSubmit={(event) => {
          event.preventDefault();
          void send({ action: "take", name });
        }}
      >
        <input
          aria-label="Name of the snapshot"
          placeholder="name"
          required
          value={name}
          onInput={(e) => setName(e.currentTarget.value)}
        />
        <Button type="submit" disabled={busy}>
          Take a snapshot
        </Button>
        <span class="muted">It closes the connections to {database}.</span>
      </form>
      {listing.problem && (
        <p class="notice bad" role="alert">
          <Prose text={listing.problem} />
        </p>
      )}
      {asking && (
        <Confirm
          title={`${verb} ${asking.name}?`}
          verb={verb}
          onClose={() => setAsking(undefined)}
          onConfirm={() => send(asking)}
        >
          {asking.action === "restore" ? `This replaces all that is now in ${database}.` : "This cannot be undone."}
        </Confirm>
      )}
    </section>
  );
}
