package check

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

func (p *plugin) importsRow(uses []use) Row {
	var f findings
	for _, u := range uses {
		name, kind, location := packageOf(u.specifier), barredAs(u.specifier, u.owner), locationOf(u.to)
		switch {
		case p.mayBeNewSDK(u.specifier):
			f.warn(u.place, "%s is unknown; the rules end at Paseo %s, and %s may have it", u.specifier, newestVersion, p.versions.client.Name)
		case kind != "":
			f.fail(u.place, "%s", barredMessage(kind, u.owner, u.specifier))
		case u.owner != server && u.atRunTime && isBanned(name):
			f.fail(u.place, "%s cannot be used in %s code: the app does not provide it", name, u.owner)
		case u.to == "":
			if u.typeOnly && name == "" && !isBuiltin(u.specifier) && !p.generatesFiles() {
				f.fail(u.place, "Could not resolve type dependency %q", u.specifier)
			}
		case location == elsewhere && !u.isPackage():
			f.fail(u.place, "Plugin modules belong in client/, server/, or shared/: %s", u.to)
		case (location == client || location == server) && location != u.owner:
			f.fail(u.place, "%s-only module cannot be imported into the plugin %s bundle: %s", location, u.owner, u.to)
		}
	}
	return f.headed("imports", "client, server and shared boundaries hold", fmt.Sprintf("%d boundary problem(s)", len(f.all())))
}

func barredMessage(kind, owner, specifier string) string {
	return fmt.Sprintf("%s module cannot be imported into the plugin %s bundle: %s", kind, owner, specifier)
}

// mayBeNewSDK is true of an unknown entry of the SDK, if the plugin is for a Paseo that is newer than the rules.
func (p *plugin) mayBeNewSDK(specifier string) bool {
	return p.versions.client.Beyond != "" && packageOf(specifier) == sdk && barredAs(specifier, shared) == unknownSDK
}

// isPackage is false for a path, and for an alias of a file inside the plugin. A linked package lies outside it.
func (e edge) isPackage() bool {
	return packageOf(e.specifier) != "" && !isBuiltin(e.specifier) && (e.to == "" || locationOf(e.to) == dependency || !filepath.IsLocal(e.to))
}

// requiresRow judges what a bundle leaves for the host to supply.
func (p *plugin) requiresRow(b *bundle, uses []use, outcome *evaluation) Row {
	var f findings
	var supplied []string
	lacking := map[string]string{client: "the app does not provide it", server: "it resolves from Paseo's install, not the plugin's"}[b.side]
	for _, name := range b.requires {
		place := ""
		if i := slices.IndexFunc(uses, func(u use) bool { return u.specifier == name && u.atRunTime }); i >= 0 {
			place = uses[i].place
		}
		place = cmp.Or(place, b.placeOfText(fmt.Sprintf("(%q)", name)))
		switch {
		case slices.Contains(hostModules(b.side), name):
			supplied = append(supplied, name)
		case b.side == server && isBuiltin(name), slices.Contains(b.stubbed, name), p.mayBeNewSDK(name), name == outcome.Unavailable.Text:
		case b.side == client && isHostPackage(packageOf(name)):
			f.fail(place, "the client requires %s, and %s", name, lacking)
		default:
			// Only a require that a try guards gets past the compiler, or a part of Paseo's zod.
			f.warn(place, "the %s may require %s, and %s", b.side, name, lacking)
		}
	}
	if missing := outcome.Unavailable; missing.Text != "" {
		f.fail(b.placeOfStack(missing.Stack), "the %s requires %s, and %s", b.side, missing.Text, lacking)
	}
	if b.side == server {
		return f.row("server-requires", "server requires only host modules and Node built-ins")
	}
	return f.row("client-requires", "client requires only host modules ("+cmp.Or(strings.Join(supplied, ", "), "none")+")")
}
