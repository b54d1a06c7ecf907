import type { Resource } from "../model";

/** PortLinks shows the hostname and the declared ports, then any other that the resource turned out to listen on. */
export function PortLinks({ resource }: { resource: Resource }) {
  const names = new Map<number, string>();
  if (resource.port !== null) names.set(resource.port, "");
  for (const [name, port] of Object.entries(resource.ports)) names.set(port, name);
  for (const port of resource.listening) names.set(port, names.get(port) ?? "");
  const opens = resource.started_at !== null && resource.page;
  return (
    <span class="ports">
      {resource.public_url && (
        <a class="clip" href={resource.public_url} target="_blank" rel="noreferrer">
          {new URL(resource.public_url).hostname}
        </a>
      )}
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
