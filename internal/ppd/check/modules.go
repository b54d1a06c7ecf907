package check

import (
	"path/filepath"
	"slices"
	"strings"
)

// Where a module can be. A plugin's two sides are client and server.
const (
	client     = "client"
	server     = "server"
	shared     = "shared"
	dependency = "dependency"
	elsewhere  = "elsewhere"
)

const sdk = "@getpaseo/plugin"

// hostModules are those that Paseo gives to a bundle, beside Node's own on the server.
func hostModules(side string) []string {
	if side == client {
		return []string{
			sdk, sdk + "/client", sdk + "/client/ui", sdk + "/client/react-native",
			"react", "react/jsx-runtime", "react-native", "@tanstack/react-query", "zod",
		}
	}
	return []string{sdk, sdk + "/server", sdk + "/server/provider", sdk + "/server/usage", sdk + "/server/acp", "zod"}
}

func isHostPackage(name string) bool { return slices.Contains(hostModules(client), name) }

// isBanned is true of the packages that need native code or a DOM, which a client cannot bring.
func isBanned(name string) bool {
	return slices.Contains([]string{
		"react-native-gesture-handler", "react-native-reanimated", "react-native-safe-area-context", "react-native-svg",
		"lucide-react-native", "react-dom",
	}, name)
}

func isBuiltin(specifier string) bool {
	const names = " assert assert/strict async_hooks buffer child_process cluster console constants crypto dgram diagnostics_channel" +
		" dns dns/promises domain events fs fs/promises http http2 https inspector inspector/promises module net os path path/posix" +
		" path/win32 perf_hooks process punycode querystring readline readline/promises repl stream stream/consumers stream/promises" +
		" stream/web string_decoder sys timers timers/promises tls trace_events tty url util util/types v8 vm wasi worker_threads zlib "
	return strings.HasPrefix(specifier, "node:") || strings.Contains(names, " "+specifier+" ")
}

// packageOf returns the name of the package that a specifier is in, or "" for a path or a URL.
func packageOf(specifier string) string {
	if specifier == "" || strings.ContainsAny(specifier[:1], "./#") || strings.Contains(specifier, ":") {
		return ""
	}
	segments := strings.Split(specifier, "/")
	if specifier[0] == '@' && len(segments) > 1 {
		return segments[0] + "/" + segments[1]
	}
	return segments[0]
}

const unknownSDK = "Unknown SDK"

// barredAs returns Paseo's word for a module that owner may not import, or "".
func barredAs(specifier, owner string) string {
	name := packageOf(specifier)
	ofClient, ofServer := slices.Contains(hostModules(client), specifier), slices.Contains(hostModules(server), specifier)
	react := []string{"react", "react-dom", "react-native", "use-sync-external-store", "@tanstack/react-query"}
	switch {
	case specifier == sdk+"/client/host":
		return "host-private"
	case name == "@paseo/plugin" || name == sdk && !ofClient && !ofServer:
		return unknownSDK
	case owner != server && (isBuiltin(specifier) || specifier == "@types/node"):
		return "Node"
	case owner != server && ofServer && !ofClient:
		return "server-only"
	case owner != client && (ofClient && !ofServer || slices.Contains(react, strings.TrimPrefix(name, "@types/"))):
		return "client-only"
	}
	return ""
}

// locationOf classes a file by its path from the plugin's root.
func locationOf(relative string) string {
	segments := strings.Split(relative, string(filepath.Separator))
	switch first := segments[0]; {
	case slices.Contains(segments, "node_modules"):
		return dependency
	case first == client || first == server || first == shared:
		return first
	case relative == "index.client.ts" || relative == "index.client.tsx":
		return client
	case relative == "index.server.ts" || relative == "index.server.tsx":
		return server
	}
	return elsewhere
}
