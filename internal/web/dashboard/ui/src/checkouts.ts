import type { Project } from "./model";

/** One project in all the checkouts of its repository, the main one first. */
export interface Family {
  key: string;
  name: string;
  projects: Project[];
}

function byBranch({ checkout: a }: Project, { checkout: b }: Project): number {
  return a && b ? Number(b.main) - Number(a.main) || a.branch.localeCompare(b.branch) : 0;
}

export function familiesOf(projects: Project[]): Family[] {
  const members = new Map<string, Project[]>();
  for (const project of projects) {
    const key = project.checkout ? `${project.checkout.repository}\n${project.checkout.within}` : project.id;
    members.set(key, [...(members.get(key) ?? []), project]);
  }
  return [...members].map(([key, family]) => {
    family.sort(byBranch);
    return { key, name: family[0]?.name ?? "", projects: family };
  });
}
