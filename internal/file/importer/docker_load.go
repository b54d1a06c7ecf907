package importer

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/paddock-run/paddock/internal/file/yamlnode"
)

// compose-go's loader is not used. It would fill in variables, which must stay references, and lose the
// lines. Nor is anything that imports its types, whose patterns would be compiled at the start of every command.

// A composeFile is a docker compose file with its override, includes and extends merged in.
// Its values are text as typed, nil, lists and maps.
type composeFile struct {
	values map[string]any
	// order holds the services as the files have them.
	order []string
	// places holds where a path such as services.db.ports was last written.
	places map[string]place
	// dirs holds the folder of each included service, from that of the source.
	dirs map[string]string
}

type place struct {
	file string
	line int
}

type composeLoader struct {
	yamlReader
	composeFile
	// reading holds the files and services that are being read, to find a cycle.
	reading []string
	// replaced holds the paths that the last file marks with !reset or !override.
	replaced [][]string
}

func loadComposeFile(d *draft, text string) (composeFile, error) {
	l := &composeLoader{yamlReader: yamlReader{draft: d}, composeFile: composeFile{places: map[string]place{}, dirs: map[string]string{}}}
	var err error
	if l.values, err = l.load(d.source, text); err != nil {
		return l.composeFile, err
	}
	stem := strings.TrimSuffix(d.source, filepath.Ext(d.source))
	for _, file := range []string{stem + ".override.yaml", stem + ".override.yml"} {
		if !isFile(file) {
			continue
		}
		over, err := l.loadFile(file)
		if err != nil {
			return l.composeFile, err
		}
		if l.values, err = l.layOver(l.values, over); err != nil {
			return l.composeFile, fmt.Errorf("cannot lay %s over %s: %w", file, d.source, err)
		}
		break
	}
	return l.composeFile, nil
}

// layOver merges in the file that was read last.
func (l *composeLoader) layOver(under, over map[string]any) (map[string]any, error) {
	for _, keys := range l.replaced {
		delete(mapAt(under, keys[:len(keys)-1]...), keys[len(keys)-1])
	}
	return mergeMaps(under, over)
}

func (l *composeLoader) loadFile(file string) (map[string]any, error) {
	text, err := readText(file)
	if err != nil {
		return nil, err
	}
	return l.load(file, text)
}

func (l *composeLoader) enter(name string) (leave func(), err error) {
	if slices.Contains(l.reading, name) {
		return nil, fmt.Errorf("%s leads back to itself: %s -> %[1]s", name, strings.Join(l.reading, " -> "))
	}
	l.reading = append(l.reading, name)
	return func() { l.reading = l.reading[:len(l.reading)-1] }, nil
}

func (l *composeLoader) load(file, text string) (map[string]any, error) {
	leave, err := l.enter(filepath.Clean(file))
	if err != nil {
		return nil, err
	}
	defer leave()
	values, err := l.parse(file, text, l.places)
	if err != nil {
		return nil, err
	}
	replaced, services := l.replaced, mapAt(values, "services")
	for _, name := range slices.Sorted(maps.Keys(services)) {
		if services[name], err = l.extended(file, services, name); err != nil {
			return nil, err
		}
	}
	for _, entry := range listOf(values["include"]) {
		if included, isMap := entry.(map[string]any); isMap {
			entry = included["path"]
			if len(included) > 1 {
				l.noteAt(l.places["include"], "of an include, all but its path is left out")
			}
		}
		if values, err = l.include(values, filepath.Dir(file), textsOf(entry)); err != nil {
			return nil, err
		}
	}
	l.replaced = replaced
	return values, nil
}

// include adds files of which the later are laid over the first.
func (l *composeLoader) include(values map[string]any, folder string, names []string) (map[string]any, error) {
	included := map[string]any{}
	for _, name := range names {
		over, err := l.loadFile(filepath.Join(folder, name))
		if err != nil {
			return nil, err
		} else if included, err = l.layOver(included, over); err != nil {
			return nil, err
		}
	}
	for name := range mapAt(included, "services") {
		dir, _ := filepath.Rel(filepath.Dir(l.source), filepath.Dir(filepath.Join(folder, names[0])))
		l.dirs[name] = cmp.Or(l.dirs[name], filepath.ToSlash(dir))
	}
	delete(included, "name")
	return mergeMaps(included, values)
}

// extended returns a service with what it extends under it.
func (l *composeLoader) extended(file string, services map[string]any, name string) (map[string]any, error) {
	service, isMap := services[name].(map[string]any)
	if !isMap || service["extends"] == nil {
		return service, nil
	}
	leave, err := l.enter(name + " of " + filepath.Clean(file))
	if err != nil {
		return nil, err
	}
	defer leave()
	replaced := l.replaced
	defer func() { l.replaced = replaced }()
	baseName := cmp.Or(textOf(service["extends"]), textOf(mapAt(service, "extends")["service"]))
	if other := textOf(mapAt(service, "extends")["file"]); other != "" {
		if at := l.places["services."+name+".extends"]; path.Dir(other) != "." {
			l.noteAt(at, "the paths that %q takes from %s now count from this file's folder; check them", name, other)
		}
		file = filepath.Join(filepath.Dir(file), other)
		text, err := readText(file)
		if err != nil {
			return nil, err
		}
		values, err := l.parse(file, text, map[string]place{})
		if err != nil {
			return nil, err
		}
		services = mapAt(values, "services")
	}
	base, err := l.extended(file, services, baseName)
	if err != nil {
		return nil, err
	} else if base == nil {
		return nil, fmt.Errorf("%q extends %q, which %s does not have", name, baseName, file)
	}
	own := l.copyOf(service).(map[string]any)
	delete(own, "extends")
	base = l.copyOf(base).(map[string]any)
	for _, keys := range replaced {
		if last := len(keys) - 1; last >= 2 && keys[0] == "services" && keys[1] == name {
			delete(mapAt(base, keys[2:last]...), keys[last])
		}
	}
	return mergeMaps(base, own, "services", name)
}

func (l *composeLoader) parse(file, text string, places map[string]place) (map[string]any, error) {
	documents, err := yamlnode.Parse(text)
	if err != nil {
		return nil, fmt.Errorf("%s is not a compose file: %w", file, err)
	} else if len(documents) == 0 {
		return map[string]any{}, nil
	}
	l.replaced = nil
	var convert func(f field, keys []string) any
	convert = func(f field, keys []string) any {
		switch {
		case len(keys) > maxDepth:
			l.spent += yamlBudget
		case f.is(yamlnode.Scalar):
			return f.node.Value
		case f.is(yamlnode.List):
			items := []any{}
			for _, item := range l.items(f) {
				items = append(items, convert(item, append(slices.Clip(keys), "")))
			}
			return items
		case f.is(yamlnode.Map):
			entries := map[string]any{}
			for _, entry := range l.mapping(f).fields {
				inner := append(slices.Clip(keys), entry.key)
				if len(inner) <= 3 {
					places[strings.Join(inner, ".")] = place{file, entry.line}
				}
				if len(inner) == 2 && inner[0] == "services" {
					l.order = append(l.order, entry.key)
				}
				isTagged := entry.node != nil && (entry.node.Tag == "!reset" || entry.node.Tag == "!override")
				if isTagged {
					l.replaced = append(l.replaced, inner)
				}
				if !isTagged || entry.node.Tag == "!override" {
					entries[entry.key] = convert(entry, inner)
				}
			}
			return entries
		}
		return nil
	}
	values, isMap := convert(l.field("the file", 1, documents[0]), nil).(map[string]any)
	if l.exhausted() {
		return nil, l.tooLarge()
	} else if !isMap {
		return nil, fmt.Errorf(`%s is not a compose file: expected "services"`, file)
	}
	return values, nil
}

// copyOf is for merging, which changes what it is given.
func (l *composeLoader) copyOf(value any) any {
	if l.spent++; l.exhausted() {
		return map[string]any{}
	}
	switch value := value.(type) {
	case map[string]any:
		entries := map[string]any{}
		for key, entry := range value {
			entries[key] = l.copyOf(entry)
		}
		return entries
	case []any:
		items := []any{}
		for _, item := range value {
			items = append(items, l.copyOf(item))
		}
		return items
	}
	return value
}
