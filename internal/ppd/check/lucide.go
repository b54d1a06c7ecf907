package check

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

const (
	lucideTypes = "lucide-react-native/dist/types/lucide-react-native.d.ts"
	webBundles  = "Contents/Resources/app-dist/_expo/static/js/web/index-*.js"
)

// An iconList holds the names that the app knows. With none, names are not judged.
type iconList struct {
	names []string
	// from says whose they are, and problem why they are not the host's.
	from, problem string
}

func (p *plugin) findIcons() (list iconList) {
	if h := p.Host; h != nil {
		expected := "node_modules/" + lucideTypes
		if h.isApp {
			list.names, expected = iconsOfApp(h.Root), "Lucide's exports in "+webBundles
		} else {
			list.names = iconsOfTypes(findInstalled(filepath.Join(h.Root, "packages/app"), lucideTypes))
		}
		if list.from = "the " + h.String(); list.names != nil {
			return list
		}
		list.problem = fmt.Sprintf("could not read the icons of %s: expected %s", list.from, expected)
	}
	list.names, list.from = iconsOfTypes(findInstalled(p.dir, lucideTypes)), "the plugin's own lucide-react-native, which may differ from the app's"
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

// iconsOfApp reads the exports of the Metro module that holds Lucide's first icon.
func iconsOfApp(root string) (names []string) {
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
		return isNew && list.names != nil && !slices.Contains(list.names, name)
	}
	for _, icon := range outcome.Icons {
		if isUnknown(icon.Text) {
			f.fail(b.placeOfStack(icon.Stack), "unknown Lucide icon %s in a contribution, which Paseo refuses", icon.Text)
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
	} else if list.names == nil {
		return Row{ID: id, Status: Skip, Message: "no Lucide list (use the app or a checkout, or install lucide-react-native as a devDependency); icons seen: " + listOrNone(seen)}
	}
	return f.row(id, fmt.Sprintf("%d icon name(s) valid against %d Lucide icons of %s", len(seen), len(list.names), list.from))
}
