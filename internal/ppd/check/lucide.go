package check

import (
	_ "embed"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/paddock-run/paddock/internal/base/lazy"
	"github.com/paddock-run/paddock/internal/ppd/manifest"
	"github.com/paddock-run/paddock/internal/ppd/paseo"
)

const (
	lucideTypes = "lucide-react-native/dist/types/lucide-react-native.d.ts"
	// webBundles is below a build of the web UI.
	webBundles = "_expo/static/js/web/index-*.js"

	// droppedBrands were icons of Lucide until its 1.0, which Paseo has by brandsDroppedBy.
	droppedBrands   = "Chrome Chromium Codepen Codesandbox Dribbble Facebook Figma Framer Instagram Linkedin Pocket RailSymbol Slack Trello Twitch Twitter Youtube"
	brandsDroppedBy = "0.12.0"
	iconsHeading    = "\n== Names ==\n"
)

// shippedIcons holds Lucide's licence, then iconsHeading, then the names. TestShippedIcons writes it.
//
//go:embed lucide.txt
var shippedIcons string

// An iconList holds the names that the app knows.
type iconList struct {
	names []string
	// dropped are names that only the older of the admitted apps may know.
	dropped []string
	// mayBeNewer is true if the app is newer than the list.
	mayBeNewer bool
	// from says whose they are, and problem why they are not the host's.
	from, problem string
}

func (l iconList) accepted() []string { return slices.Concat(l.names, l.dropped) }

var iconForm = lazy.Regexp(`^[A-Z][A-Za-z0-9]*$`)

// doubt is "" for a name that is surely right, or surely wrong.
func (l iconList) doubt(name string) string {
	switch {
	case slices.Contains(l.names, name):
		return ""
	case slices.Contains(l.dropped, name):
		return fmt.Sprintf("Lucide has dropped the icon %s, so Paseo refuses it from %s on", name, brandsDroppedBy)
	case l.mayBeNewer && iconForm().MatchString(name):
		return fmt.Sprintf("unknown Lucide icon %s; Paseo refuses it, unless its Lucide is newer than paddock's", name)
	}
	return ""
}

// suggest finds the icon that is meant by a name in the form of Lucide's website, such as arrow-up.
func (l iconList) suggest(name string) string {
	joined := strings.ReplaceAll(name, "-", "")
	if i := slices.IndexFunc(l.names, func(known string) bool { return strings.EqualFold(known, joined) }); i >= 0 {
		return "; write " + l.names[i]
	}
	return ""
}

// withAliases gives each icon the three names that Lucide exports it by.
func withAliases(icons string) (names []string) {
	for name := range strings.FieldsSeq(icons) {
		names = append(names, name, name+"Icon", "Lucide"+name)
	}
	return names
}

func (p *plugin) findIcons() (list iconList) {
	if p.Host != nil {
		list = p.Host.icons()
	}
	if list.names == nil {
		_, icons, _ := strings.Cut(shippedIcons, iconsHeading)
		list.names, list.from, list.mayBeNewer = withAliases(icons), "paddock's own list", p.versions.client.Beyond != ""
		if manifest.Compare(p.versions.client.Name, brandsDroppedBy) < 0 {
			list.dropped = withAliases(droppedBrands)
		}
	}
	// The app draws these two itself.
	list.names = appendNew(appendNew(list.names, "Github"), "Gitlab")
	return list
}

func (h *Host) icons() iconList {
	list, expected := iconList{from: "the " + h.String()}, ""
	switch h.kind {
	case app:
		list.names, expected = iconsOfWebBuild(filepath.Join(h.Root, paseo.WebInApp)), "Lucide's exports in "+paseo.WebInApp+"/"+webBundles
	case checkout:
		list.names, expected = iconsOfTypes(findInstalled(filepath.Join(h.Root, "packages/app"), lucideTypes)), "node_modules/"+lucideTypes
	case npmPackage:
		list.names = iconsOfWebBuild(filepath.Join(h.Root, paseo.WebInServer))
	}
	if list.names == nil && expected != "" {
		list.problem = fmt.Sprintf("could not read the icons of %s: expected %s", list.from, expected)
	}
	return list
}

// iconsOfTypes returns the names under which a declaration file exports its icons.
func iconsOfTypes(path string) (names []string) {
	text, _ := os.ReadFile(path)
	icons := map[string]bool{}
	for line := range strings.Lines(string(text)) {
		if declared, ok := strings.CutPrefix(line, "declare const "); ok {
			name, kind, _ := strings.Cut(declared, ": ")
			icons[name] = strings.HasPrefix(kind, "LucideIcon;") || strings.HasPrefix(kind, "react.ForwardRefExoticComponent<LucideProps") && name != "Icon"
		} else if list, ok := strings.CutPrefix(line, "export {"); ok {
			list, _, _ = strings.Cut(list, "}")
			for export := range strings.SplitSeq(list, ",") {
				if words := strings.Fields(export); len(words) > 0 && icons[words[0]] {
					names = append(names, words[len(words)-1])
				}
			}
		}
	}
	return names
}

// iconsOfWebBuild reads the exports of the Metro module that holds Lucide's first icon.
func iconsOfWebBuild(root string) (names []string) {
	export := regexp.MustCompile(`defineProperty\([\w$]+,"([A-Z]\w*)",\{enumerable:!0,get:function\(\)\{return [\w$]+\.default\}\}\)`)
	dir := filepath.Join(root, filepath.Dir(webBundles))
	files, _ := os.ReadDir(dir)
	for _, file := range files {
		if matched, _ := filepath.Match(filepath.Base(webBundles), file.Name()); !matched {
			continue
		}
		text, _ := os.ReadFile(filepath.Join(dir, file.Name()))
		for module := range strings.SplitSeq(string(text), "__d(function") {
			if !strings.Contains(module, `"AArrowDown",{enumerable`) {
				continue
			}
			for _, match := range export.FindAllStringSubmatch(module, -1) {
				if match[1] != "Icon" {
					names = append(names, match[1])
				}
			}
			return names
		}
	}
	return nil
}

// iconsRow judges the icons that were registered, and those that the replica of the client merely names.
func (p *plugin) iconsRow(b, replica *bundle, outcome *evaluation) Row {
	const id = "lucide-icons"
	var f findings
	var seen []string
	list := p.icons()
	isUnknown := func(name string) bool {
		isNew := !slices.Contains(seen, name)
		seen = appendNew(seen, name)
		return isNew && !slices.Contains(list.names, name)
	}
	for _, icon := range outcome.Icons {
		if !isUnknown(icon.Text) {
			continue
		}
		if place, doubt := b.placeOfStack(icon.Stack), list.doubt(icon.Text); doubt != "" {
			f.warn(place, "%s", doubt)
		} else {
			f.fail(place, "unknown Lucide icon %s in a contribution, which Paseo refuses%s", icon.Text, list.suggest(icon.Text))
		}
	}
	// The compiled code has one form for props and keys, and few comments.
	literal := regexp.MustCompile(`(?:\bicon: |(?:\.|\()Icon,\s*\{[^{}]*?\bname: )("[A-Z]\w*)"`)
	for _, match := range literal.FindAllStringSubmatchIndex(replica.code, -1) {
		line := strings.TrimSpace(replica.code[strings.LastIndexByte(replica.code[:match[0]], '\n')+1 : match[1]])
		name, place := replica.code[match[2]+1:match[3]], replica.placeOfOffset(match[2])
		if !strings.ContainsAny(line[:1], "/*") && !strings.Contains(place, "node_modules/") && isUnknown(name) {
			f.warn(place, "unknown Lucide icon %s in the source, which would draw nothing", name)
		}
	}
	if list.problem != "" {
		f.warn("", "%s", list.problem)
	}
	return f.row(id, fmt.Sprintf("%d icon name(s) valid against %d Lucide icons of %s", len(seen), len(list.names), list.from))
}
