package check

import (
	"cmp"
	"strings"

	"github.com/paddock-run/paddock/internal/ppd/manifest"
)

const (
	// firstVersion brought the client and server entries.
	firstVersion = "0.8.0"
	// baseVersion is the oldest release whose rules are known in full, and newestVersion the newest.
	// Of later ones, only what features lists is known.
	baseVersion, newestVersion = "0.11.2", "0.15.4"
	// lastFeatures is the last release in features.
	lastFeatures = "0.16.0"

	loweredClasses = "lowered classes"
	svgFiles       = "svg files"
)

// features gives the release that brought each thing that firstVersion lacks. The scripts ask for them by name.
// A release that ends in -0 includes its betas.
func features() map[string]string {
	since := map[string]string{}
	for version, names := range map[string][]string{
		"0.9.0-0": {"settings handle"},
		"0.11.0-0": {
			"client.addScreen", "client.addSidebarHeaderItem", "client.addSidebarFooterItem", "client.openScreen", "client.playAudio",
			"server.registerUsageSource", "event agent.closed",
		},
		"0.13.0-beta.1": {
			"client.addFilePanel", "client.i18n", "sdk.defineTranslations",
			"svg icons", "component icons", "notification items", svgFiles,
		},
		"0.13.0-beta.2": {"client.addAgentPanel", "optional panel context"},
		"0.14.0-0":      {"server.addHook"},
		"0.15.0-0":      {loweredClasses},
		"0.16.0-0": {
			"client.addComposerItem", "client.addNewWorkspaceItem", "client.addSidebarView", "client.addWorkspaceRowBadgeItem",
			"client.subscribe", "client.composers", "sidebar colors",
		},
	} {
		for _, name := range names {
			since[name] = version
		}
	}
	return since
}

// A version is a release of Paseo, as the scripts see it.
type version struct {
	Name  string            `json:"name"`
	Lacks map[string]string `json:"lacks"`
	// Beyond is newestVersion if this one is newer still.
	Beyond string `json:"beyond,omitempty"`
}

func versionOf(name string) version {
	v := version{Name: name, Lacks: map[string]string{}}
	for feature, since := range features() {
		if manifest.Compare(name, since) < 0 {
			v.Lacks[feature] = strings.TrimSuffix(since, "-0")
		}
	}
	if manifest.Compare(name, newestVersion) > 0 {
		v.Beyond = newestVersion
	}
	return v
}

func (v version) has(feature string) bool { return v.Lacks[feature] == "" }

// versions says whose rules apply to a plugin.
type versions struct {
	// What client or server refuses is a failure, and what only oldest refuses is a warning.
	client, server, oldest version
	// latest has every known feature that the range admits. A client that it loads is not failed for the sake of an older app.
	latest version
}

func chooseVersions(requires, host string) versions {
	admitted, _ := manifest.ParseRange(requires)
	oldest := cmp.Or(admitted.Lowest(firstVersion), baseVersion)
	if admitted.Admits(host) {
		return versions{client: versionOf(host), server: versionOf(host), oldest: versionOf(oldest), latest: versionOf(host)}
	}
	client := cmp.Or(admitted.Lowest(baseVersion), oldest)
	server := cmp.Or(admitted.Lowest(newestVersion), client)
	v := versions{client: versionOf(client), server: versionOf(server), oldest: versionOf(oldest)}
	v.latest = versionOf(cmp.Or(admitted.Lowest(lastFeatures), server))
	// An open range alone does not excuse a misspelt name.
	v.latest.Beyond = v.client.Beyond
	return v
}

func (v versions) of(side string) version {
	if side == client {
		return v.client
	}
	return v.server
}
