import "./theme.css";
import "./preference";
import { render } from "preact";
import { LocationProvider } from "preact-iso/router";
import { App } from "./App";
import { connect } from "./live";

connect();
render(
  <LocationProvider>
    <App />
  </LocationProvider>,
  document.body,
);
