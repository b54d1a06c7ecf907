import { useEffect, useState } from "preact/hooks";
import { get } from "../api";
import type { Application, Project, Resource } from "../model";

const byDigest = new Map<string, Promise<{ url: string }>>();

function Favicon({ project, resource: { id, icon } }: { project: Project; resource: Resource }) {
  const [url, setURL] = useState("");
  useEffect(() => {
    const request = byDigest.get(icon) ?? get<{ url: string }>(`/ui/projects/${project.id}/icon`, { id });
    byDigest.set(icon, request);
    request.then(
      (reply) => setURL(reply.url),
      () => byDigest.delete(icon),
    );
  }, [project.id, id, icon]);
  return url ? <img class="favicon" src={url} alt="" title={id} onError={() => setURL("")} /> : null;
}

export function Favicons({ project, application }: { project: Project; application: Application }) {
  const distinct = new Map(application.resources.filter((r) => r.icon).map((r) => [r.icon, r]));
  return (
    <>
      {[...distinct.values()].slice(0, 4).map((resource) => (
        <Favicon key={resource.icon} project={project} resource={resource} />
      ))}
    </>
  );
}
