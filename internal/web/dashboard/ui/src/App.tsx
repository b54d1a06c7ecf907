import "./app.css";
import { Route, Router } from "preact-iso/router";
import { FormHost } from "./forms";
import { board, link } from "./live";
import { Navigation } from "./Navigation";
import { ApplicationPage } from "./pages/ApplicationPage";
import { Missing } from "./pages/Missing";
import { OverviewPage } from "./pages/OverviewPage";
import { PortsPage } from "./pages/PortsPage";
import { ProjectPage } from "./pages/ProjectPage";
import { SettingsPage } from "./pages/SettingsPage";
import { Toasts } from "./parts/toast";
import { TerminalDock } from "./terminal";

export function App() {
  const away = link.value === "away";
  return (
    <div class={away ? "app away" : "app"}>
      <button type="button" class="button skip" onClick={() => document.querySelector("main")?.focus()}>
        Skip to the page
      </button>
      <Navigation />
      <div class="work">
        {away && (
          <p class="away-notice" role="alert">
            <b>The supervisor is away.</b> This is what was last seen. The page reconnects by itself once{" "}
            <code>paddock open</code> or <code>paddock up</code> starts the next one.
          </p>
        )}
        <main tabIndex={-1}>
          {board.value && (
            <Router onRouteChange={() => document.querySelector("main")?.scrollTo(0, 0)}>
              <Route path="/" component={OverviewPage} />
              <Route path="/projects/:id" component={ProjectPage} />
              <Route path="/applications/:id" component={ApplicationPage} />
              <Route path="/ports" component={PortsPage} />
              <Route path="/settings" component={SettingsPage} />
              <Route default component={Missing} />
            </Router>
          )}
        </main>
        <TerminalDock />
      </div>
      <FormHost />
      <Toasts />
    </div>
  );
}
