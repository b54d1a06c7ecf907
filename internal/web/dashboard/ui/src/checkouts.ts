import { shortPath } from "./format";
import { board } from "./live";
import type { Project } from "./model";

/** A project's name and, where another has the same, its branch or else its folder. */
export function labelOf({ id, name, checkout, path }: Project): string {
  const namesakes = board.value?.projects.filter((other) => other.name === name && other.id !== id) ?? [];
  if (namesakes.length === 0) return name;
  const hasOwnBranch = checkout && namesakes.every((other) => other.checkout?.branch !== checkout.branch);
  return `${name} (${hasOwnBranch ? checkout.branch : shortPath(path)})`;
}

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
