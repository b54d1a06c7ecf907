package spec

import (
	"embed"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/paddock-run/paddock/spec/internal/suggest"
	"github.com/paddock-run/paddock/spec/internal/yamltree"
)

//go:embed presets/*.yaml
var presetFiles embed.FS

// Presets lists the names that `uses` takes on a process.
func Presets() []string {
	files, _ := presetFiles.ReadDir("presets")
	var names []string
	for _, file := range files {
		names = append(names, strings.TrimSuffix(file.Name(), ".yaml"))
	}
	return names
}

// Preset returns the text of a built-in preset.
func Preset(name string) ([]byte, error) {
	text, err := presetFiles.ReadFile("presets/" + name + ".yaml")
	if err != nil {
		return nil, fmt.Errorf("there is no preset named %q%s", name, suggest.Hint(name, Presets()))
	}
	return text, nil
}

// isPresetFile tells a preset of the project's own from a built-in one.
func isPresetFile(uses string) bool {
	return strings.Contains(uses, "/") || strings.Contains(uses, ".")
}

// A presetExpander puts each preset's keys under those of the process that uses it.
type presetExpander struct {
	*yamltree.Report
	// read returns a file, given its path from the one named beside.
	beside string
	read   func(path string) ([]byte, error)
	// trees holds the presets that have been read, by their `uses`. A broken one is nil.
	trees map[string]*yamltree.Node
	// files lists those that are the project's own.
	files []string
}

// expand returns the tree with its processes expanded. Aliases share nodes, so it copies what it changes.
func (e *presetExpander) expand(root *yamltree.Node) *yamltree.Node {
	inProcesses := func(parent *yamltree.Node, prefix string) *yamltree.Node {
		return withValue(parent, "processes", func(processes *yamltree.Node) *yamltree.Node {
			return withValues(processes, func(name string, process *yamltree.Node) *yamltree.Node { return e.process(prefix+name, process) })
		})
	}
	return withValue(inProcesses(root, ""), "applications", func(applications *yamltree.Node) *yamltree.Node {
		return withValues(applications, func(name string, application *yamltree.Node) *yamltree.Node {
			return inProcesses(application, name+"/")
		})
	})
}

func (e *presetExpander) process(id string, process *yamltree.Node) *yamltree.Node {
	uses := process.Get("uses")
	if !uses.Is(yamltree.Scalar) {
		if with := process.Entry("with"); with.Value.Is(yamltree.Map) && uses == nil {
			e.Errorf(with.KeyAt, `"with" holds the options of a preset; add "uses", or remove it`)
		}
		return process
	}
	preset := e.tree(uses)
	if preset == nil {
		return &yamltree.Node{Kind: yamltree.Invalid, Position: process.Position}
	}
	known := keysOf(preset.Get("with"))
	for _, option := range process.Get("with").Pairs() {
		if !slices.Contains(known, option.Key) {
			e.Errorf(option.KeyAt, "the preset %s has no option %q%s", uses.Text, option.Key, suggest.Hint(option.Key, known))
		}
	}
	place := []string{"processes", id}
	options := merge(preset, process, place).Get("with")
	return merge(fillIn(preset, id, options), process, place)
}

func (e *presetExpander) tree(uses *yamltree.Node) *yamltree.Node {
	if tree, known := e.trees[uses.Text]; known {
		return tree
	}
	name := "preset " + uses.Text
	text, err := Preset(uses.Text)
	if isPresetFile(uses.Text) {
		name = besideFile(e.beside, uses.Text)
		if text, err = e.read(uses.Text); err != nil {
			err = fmt.Errorf("cannot read the preset: %w", err)
		}
		e.files = append(e.files, uses.Text)
	}
	var tree *yamltree.Node
	if err != nil {
		e.Errorf(uses.Position, "%v", err)
	} else if tree = yamltree.Parse(name, text, e.Report); tree != nil && (!tree.Is(yamltree.Map) || tree.Get("uses") != nil) {
		e.Errorf(tree.Position, `a preset holds the keys of one process, other than "uses"; see one with `+"`paddock schema --preset redis`")
		tree = nil
	}
	e.trees[uses.Text] = tree
	return tree
}

var (
	selfReference   = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(^|[^$])\$\{\{\s*self\.`) })
	optionReference = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\$\{\{\s*with\.([\w-]+)\s*\}\}$`) })
)

// fillIn replaces the two references that only a preset has: self is the process that uses
// it, and a value that is just ${{ with.NAME }} becomes that option, or its first item.
func fillIn(node *yamltree.Node, id string, options *yamltree.Node) *yamltree.Node {
	filled := *withValues(node, func(_ string, value *yamltree.Node) *yamltree.Node { return fillIn(value, id, options) })
	filled.Items = nil
	for _, item := range node.Items {
		filled.Items = append(filled.Items, fillIn(item, id, options))
	}
	if !strings.Contains(node.Text, referenceOpen) {
		return &filled
	}
	if match := optionReference().FindStringSubmatch(node.Text); match != nil && options.Get(match[1]) != nil {
		option := options.Get(match[1])
		if !option.Is(yamltree.List) {
			return option
		} else if len(option.Items) > 0 {
			return option.Items[0]
		}
		return &yamltree.Node{Kind: yamltree.Null, Position: node.Position}
	}
	filled.Text = selfReference().ReplaceAllString(node.Text, "$1$${{ "+id+".")
	return &filled
}

// withValues returns a copy of a map, with each value replaced. Any other node is returned as it is.
func withValues(node *yamltree.Node, replace func(key string, value *yamltree.Node) *yamltree.Node) *yamltree.Node {
	if !node.Is(yamltree.Map) {
		return node
	}
	copied := *node
	copied.Entries = slices.Clone(node.Entries)
	for i, entry := range copied.Entries {
		copied.Entries[i].Value = replace(entry.Key, entry.Value)
	}
	return &copied
}

// withValue is withValues for one key.
func withValue(node *yamltree.Node, key string, replace func(*yamltree.Node) *yamltree.Node) *yamltree.Node {
	return withValues(node, func(name string, value *yamltree.Node) *yamltree.Node {
		if name != key {
			return value
		}
		return replace(value)
	})
}
