import { useTitle } from "./title";

export function Missing() {
  useTitle("Not found");
  return (
    <section class="welcome">
      <h1>Nothing is here</h1>
      <p class="muted">It may have been renamed, removed from its file, or pruned.</p>
      <a class="button" href="/">
        Go to the overview
      </a>
    </section>
  );
}
