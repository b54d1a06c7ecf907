import "./theme.css";
import "./preference";
import { render } from "preact";
import { LocationProvider } from "preact-iso/router";
import { App } from "./App";
import { signIn } from "./api";
import { connect } from "./live";
import { toastError } from "./parts/toast";

void signIn()
  .catch(toastError)
  .then(() => connect());
render(
  <LocationProvider>
    <App />
  </LocationProvider>,
  document.body,
);
