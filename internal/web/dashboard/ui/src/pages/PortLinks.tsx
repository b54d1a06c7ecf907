import type { Resource } from "../model";

/** PortLinks shows the declared ports, then any other that the resource turned out to listen on. */
export function PortLinks({ resource }: { resource: Resource }) {
  const names = new Map<number, string>();
  if (resource.port !== null) names.set(resource.port, "");
  for (const [name, port] of Object.entries(resource.ports)) names.set(port, name);
  for (const port of resource.listening) names.set(port, names.get(port) ?? "");
  const opens = resource.started_at !== null && resource.page;
  return (
    <span class="ports">
      {[...names].map(([port, name]) =>
        opens ? (
          <a key={port} href={`http://localhost:${port}`} target="_blank" rel="noreferrer">
            {name}:{port}
          </a>
        ) : (
          <span key={port}>
            {name}:{port}
          </span>
        ),
      )}
    </span>
  );
}
