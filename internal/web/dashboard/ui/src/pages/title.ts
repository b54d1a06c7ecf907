import { useEffect } from "preact/hooks";
import { board, link } from "../live";

/** useTitle also counts failures, since the tab is often all that is in sight. */
export function useTitle(name: string): void {
  const failed = board.value?.projects.flatMap((p) => p.applications).filter((a) => a.status === "failed").length;
  const news = link.value === "away" ? "(away) " : failed ? `(${failed} failed) ` : "";
  useEffect(() => {
    document.title = `${news}${name} · Paddock`;
  }, [news, name]);
}
