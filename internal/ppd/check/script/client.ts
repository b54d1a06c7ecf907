// What the app asks of each contribution. The release that brings each feature is in ../versions.go.
import * as is from "./rules";
import { isStub } from "./stub";

// A translated label comes from a stub of the SDK, and so passes too.
const label = is.text;
const plainIcon: is.Rule = (value, path) => {
  const markup = is.fieldsOf(value).svg;
  const problems = is.orWith("svg icons", () => typeof markup === "string", is.lucideName)(value, path);
  return problems.length === 0 && typeof markup === "string" ? is.svg(markup, `${path}.svg`) : problems;
};
const icon = is.orWith("component icons", is.isComponent, plainIcon);
const buttonIcon: is.Rule = (value, path) => (is.isComponent(value) ? [] : plainIcon(value, path));
const distinct = (values: unknown[]) => new Set(values).size === values.length;

const switches = { visible: is.optional(is.boolean), disabled: is.optional(is.boolean) };
const menuItem: is.Rule = (value, path) => {
  const item = is.fieldsOf(value).kind === "item" ? { title: label, icon: is.optional(buttonIcon), behavior, ...switches } : {};
  return is.shape({ id: is.id, kind: is.oneOf("item", "separator"), ...item })(value, path);
};
const uniqueIds = is.must("unique by id", (items) => !Array.isArray(items) || distinct(items.map((item) => item?.id)));
const behaviors: Record<string, Record<string, is.Rule>> = {
  action: { onPress: is.callback },
  popover: { Content: is.component },
  menu: { items: is.all(is.listOf(menuItem), uniqueIds) },
};
function behavior(value: unknown, path: string): string[] {
  return is.shape({ kind: is.oneOf(...Object.keys(behaviors)), ...behaviors[String(is.fieldsOf(value).kind)] })(value, path);
}

const button = (targets: Record<string, is.Rule>): is.Method => ({
  what: "plugin button",
  exact: true,
  claims: (id, fields) => [[...Object.keys(targets).map((key) => `${key}=${String(fields[key])}`), id].join(" ")],
  rule: is.shape({
    ...targets,
    button: is.shape({ title: label, icon: buttonIcon, label: is.optional(label), behavior, ...switches }),
  }),
  returns: (remove, update) => ({ remove, update }),
});

const locations = is.all(
  is.listOf(is.oneOf("workspace", "explorer")),
  is.must("non-empty, with no repeats", (value) => !Array.isArray(value) || (value.length > 0 && distinct(value))),
);
const panel = { title: label, icon, Component: is.plainComponent, locations: is.optional(locations) };
const panelContext = is.orWith("optional panel context", (value) => value === undefined, is.oneOf("workspace", "agent"));

const fileName = (barred: RegExp, want: string) =>
  is.must(want, (value) => typeof value === "string" && value !== "" && value === value.trim() && !barred.test(value));
const files = is.all(
  is.exactly({
    extensions: is.listOf(fileName(/[/\\*?.]/, "a bare extension, with no dot")),
    filenames: is.optional(is.listOf(fileName(/[/\\*?]/, "a bare file name"))),
  }),
  is.must("given an extension or a file name", (value) => Object.values(is.fieldsOf(value)).flat().some(Boolean)),
);
const filePanel: is.Rule = (value) =>
  files(is.fieldsOf(value).files, "files").map(
    (problem) => `File panel ${is.fieldsOf(value).id} has invalid selector: ${problem}`,
  );

const color = is.must("# and 3, 6 or 8 hex digits", (value) => is.matches(/^#([0-9a-f]{3}|[0-9a-f]{6}|[0-9a-f]{8})$/i, value));
const colorNames = ["background", "foreground", "raised", "control", "border", "mutedForeground", "ring"];
const laterColorNames = ["sidebar", "sidebarHover", "sidebarSelected", "surface3", "surface4", "foregroundExtraMuted"];
const colors = is.exactly({
  ...Object.fromEntries(colorNames.map((name) => [name, color])),
  ...Object.fromEntries(laterColorNames.map((name) => [name, is.addedWith("sidebar colors", color)])),
  accent: is.optional(color),
});
const theme = is.exactly({
  id: is.anything,
  name: is.all(
    label,
    is.must("at most 60 characters", (value) => typeof value !== "string" || value.trim().length <= 60),
  ),
  appearance: is.oneOf("light", "dark"),
  colors,
});

const itemTypes = is.oneOf("user_message", "assistant_message", "reasoning", "tool_call", "todo", "error", "compaction");
const screenTitle: is.Rule = (value, path) => (typeof value === "function" ? [] : label(value, path));
const screen = { what: "screen", rule: is.shape({ title: screenTitle, Component: is.component }) };
const sidebarItem = is.shape({ title: label, Component: is.component });

export const methods: Record<string, is.Method> = {
  addScreen: screen,
  addSurface: { ...screen, from: (id, Component) => ({ id, title: id, Component }) },
  addSidebarHeaderItem: { what: "sidebar header item", rule: sidebarItem },
  addSidebarFooterItem: { what: "sidebar footer item", rule: sidebarItem },
  addSidebarItem: {
    what: "sidebar header item",
    invalid: "sidebar item id",
    rule: is.shape({ title: label, icon, surface: (value, path) => is.id(is.trimmed(value), path) }),
  },
  addSidebarView: { what: "sidebar view", rule: is.shape({ title: label, Component: is.component }) },
  addWorkspaceRowBadgeItem: { what: "workspace row badge item", rule: is.shape({ title: label, icon, Component: is.component }) },
  addComposerItem: { what: "composer item", rule: is.shape({ Component: is.component }) },
  addNewWorkspaceItem: { what: "new workspace item", rule: is.shape({ Component: is.component }) },
  addSettingsScreen: { what: "settings screen", rule: is.shape({ title: label, icon }) },
  addWorkspacePanel: { what: "workspace panel", rule: is.shape({ ...panel, context: panelContext }) },
  addAgentPanel: { what: "workspace panel", rule: is.shape(panel) },
  addFilePanel: { what: "file panel", rule: is.all(is.shape({ title: label, icon, Component: is.plainComponent }), filePanel) },
  addCommandCenterItem: {
    what: "Command Center item",
    rule: is.shape({
      title: label,
      icon,
      context: is.oneOf("global", "workspace", "agent"),
      onSelect: is.callback,
      keywords: (value, path) => is.listOf(is.string)(value ?? [], path),
    }),
  },
  addSlashCommand: {
    what: "client slash command",
    key: "name",
    rule: is.shape({
      description: label,
      argumentHint: is.string,
      context: is.oneOf("workspace", "agent"),
      onSubmit: is.callback,
    }),
  },
  addAttachmentSource: {
    what: "attachment source",
    rule: is.shape({
      title: label,
      pickerTitle: label,
      searchPlaceholder: label,
      icon: plainIcon,
      search: is.shape({ name: is.text }),
    }),
  },
  addTheme: { what: "theme", rule: theme },
  addTimelineTransformer: {
    what: "timeline transformer",
    exact: true,
    rule: is.shape({
      transform: is.callback,
      query: is.shape({ itemType: is.orWith("notification items", (value) => value === "notification", itemTypes) }),
    }),
  },
  addTimelineRenderer: {
    what: "timeline renderer",
    key: "kind",
    claims: (kind, fields) => [`timeline renderer ${kind}/${String(fields.version)}`],
    rule: is.shape({
      version: is.must("a whole number from 1", (value) => Number.isInteger(value) && Number(value) >= 1),
      schema: is.shape({ safeParse: is.callback }),
      Component: is.plainComponent,
    }),
  },
  addHeaderButton: button({ workspaceId: is.text }),
  addComposerPill: button({ workspaceId: is.text, agentId: is.text }),
};

/** The members of the context that register nothing. */
export const services = [
  "paseo",
  "rpc",
  "hosts",
  "openSettings",
  "openScreen",
  "openSurface",
  "openPanel",
  "playAudio",
  "i18n",
  "subscribe",
  "composers",
];

/** What is wrong with a registration once the contribution has returned. */
export function afterSetup(method: string, fields: is.Fields, claimed: Set<string>): string[] {
  const surface = is.trimmed(fields.surface);
  const dangles = method === "addSidebarItem" && !isStub(surface) && !claimed.has(`screen ${surface}`);
  return dangles ? [`Sidebar item ${fields.id} names the screen ${surface}, which is not registered`] : [];
}
