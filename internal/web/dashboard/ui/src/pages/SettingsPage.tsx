import { shortPath } from "../format";
import { about } from "../live";
import { Button } from "../parts/Button";
import { theme } from "../preference";
import { Copyable } from "./Copyable";
import { StartAtLogin } from "./StartAtLogin";
import { useTitle } from "./title";

export function SettingsPage() {
  useTitle("Settings");
  if (!about.value) return null;
  const { build, pid, url, data_dir, env_file, settings } = about.value;
  return (
    <div class="settings">
      <h1>Settings</h1>
      <section class="panel">
        <dl>
          <dt>Theme</dt>
          <dd class="row tight">
            {(["system", "light", "dark"] as const).map((choice) => (
              <Button
                key={choice}
                tone="quiet"
                pressed={theme.value === choice}
                onClick={() => {
                  theme.value = choice;
                }}
              >
                {choice}
              </Button>
            ))}
          </dd>
          <dt>Supervisor</dt>
          <dd>
            paddock {build.version} <span class="muted">pid {pid}</span>
          </dd>
          <Copyable name="Data directory" text={data_dir} />
          <Copyable name="MCP over HTTP" text={`${url}/mcp`} />
          <Copyable name="MCP over stdio" text="paddock mcp" />
          <Copyable name="REST description" text={`${url}/api/openapi.json`} />
        </dl>
      </section>
      <StartAtLogin />
      <section class="panel">
        <header>
          <h2>Variables</h2>
          <span class="muted">
            read as the supervisor starts, from its environment and <code>{shortPath(env_file)}</code>
          </span>
        </header>
        <table class="list mono">
          <thead>
            <tr>
              <th>Name</th>
              <th>Value</th>
            </tr>
          </thead>
          <tbody>
            {settings.map((setting) => (
              <tr key={setting.name}>
                <td>{setting.name}</td>
                <td>
                  <b>{setting.value}</b>{" "}
                  <span class="muted">{setting.value ? `(default ${setting.default})` : setting.default}</span>
                </td>
              </tr>
            ))}
          </tbody>
        </table>
      </section>
    </div>
  );
}
