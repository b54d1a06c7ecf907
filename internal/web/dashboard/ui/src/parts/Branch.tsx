import { GitBranch } from "lucide-preact";
import type { Project } from "../model";

export function Branch({ project: { checkout } }: { project: Project }) {
  if (!checkout) {
    return null;
  }
  return (
    <span class="branch" title={checkout.main ? "The main checkout" : "A linked worktree"}>
      <GitBranch aria-label="Branch" />
      <span class="clip">{checkout.branch}</span>
      {checkout.removed && <span class="muted">removed</span>}
    </span>
  );
}
