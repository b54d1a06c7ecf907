package scaffold

import (
	"bytes"
	"cmp"
	"embed"
	"encoding/json"
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
	"text/template"

	"github.com/paddock-run/paddock/examples"
	"github.com/paddock-run/paddock/internal/base/display"
	"github.com/paddock-run/paddock/internal/ppd/manifest"
	"github.com/paddock-run/paddock/npm"
)

//go:embed all:templates
var templateFiles embed.FS

const devkitFolder = ".devkit"

var templates = map[string]struct {
	description string
	// example is the folder of examples that has its code, if templates does not.
	example   string
	fakeAgent bool
	// sdkPeers hold types that it uses, and have the SDK's version.
	sdkPeers []string
}{
	"panel": {description: "A workspace panel that asks the plugin's server for a greeting.", example: "hello-plugin"},
	"agent-hook": {
		description: "Sums up each turn of an agent in a card on its timeline.",
		fakeAgent:   true, sdkPeers: []string{"@getpaseo/client", "@getpaseo/protocol"},
	},
}

// A tree is the content of files, by path.
type tree map[string][]byte

func (p Plugin) files(base Base) (tree, error) {
	files := tree{}
	err := errors.Join(
		files.copy(templateFiles, "templates/common", ""),
		files.copy(templateFiles, "templates/"+p.Template, ""),
		files.encode(manifest.File, p.manifest(base)),
		files.encode(manifest.PackageFile, p.npmPackage(base)),
		files.encode("tsconfig.json", tsconfig(base)),
	)
	if example := templates[p.Template].example; example != "" {
		err = errors.Join(err, files.copy(examples.HelloPlugin, example, ""))
	}
	if p.Devkit == "" {
		err = errors.Join(err, files.copy(npm.Package, ".", devkitFolder))
	}
	values := map[string]any{"Name": p.Name, "FakeAgent": templates[p.Template].fakeAgent, "Bundled": p.Devkit == ""}
	return files, errors.Join(err, files.fill("README.md", values), files.fill("paddock.yaml", values))
}

func (t tree) copy(source fs.FS, from, to string) error {
	return fs.WalkDir(source, from, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			t[path.Join(to, strings.TrimPrefix(name, from+"/"))], err = fs.ReadFile(source, name)
		}
		return err
	})
}

// fill replaces name.tmpl with name.
func (t tree) fill(name string, values any) error {
	parsed, err := template.New(name).Funcs(template.FuncMap{"markdown": display.EscapeMarkdown}).Parse(string(t[name+".tmpl"]))
	if err != nil {
		return err
	}
	var text bytes.Buffer
	err = parsed.Execute(&text, values)
	delete(t, name+".tmpl")
	t[name] = text.Bytes()
	return err
}

func (t tree) encode(name string, value any) error {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(value)
	t[name] = text.Bytes()
	return err
}

func (p Plugin) manifest(base Base) any {
	return struct {
		ID           string            `json:"id"`
		Name         string            `json:"name"`
		Description  string            `json:"description"`
		Requirements map[string]string `json:"requirements"`
	}{p.ID, p.Name, templates[p.Template].description, map[string]string{"paseo": base.Requires}}
}

func (p Plugin) npmPackage(base Base) any {
	tools := maps.Clone(base.devDependencies)
	for _, peer := range templates[p.Template].sdkPeers {
		tools[peer] = cmp.Or(tools[peer], tools[sdk])
	}
	// Paseo 0.11 cannot install a plugin that has the types of Node 26.
	tools["@types/node"], tools["vitest"] = "~22", "^4.1.0"
	tools["paseo-plugin-devkit"] = cmp.Or(p.Devkit, "file:"+devkitFolder)
	return struct {
		Name            string            `json:"name"`
		Version         string            `json:"version"`
		Private         bool              `json:"private"`
		Type            string            `json:"type"`
		Files           []string          `json:"files"`
		Scripts         map[string]string `json:"scripts"`
		DevDependencies map[string]string `json:"devDependencies"`
	}{
		p.ID, "0.0.0", true, "module",
		[]string{manifest.File, "OVERVIEW.md", "index.client.tsx", "index.server.ts", "client/", "server/", "shared/"},
		map[string]string{"check": "ppd check", "dev": "ppd dev", "test": "vitest run", "typecheck": "tsc --noEmit"},
		tools,
	}
}

func tsconfig(base Base) any {
	options := maps.Clone(base.compilerOptions)
	if types, _ := options["types"].([]any); !slices.Contains(types, "node") {
		options["types"] = append(slices.Clip(types), "node")
	}
	return map[string]any{"compilerOptions": options, "include": []string{"**/*.ts", "**/*.tsx"}}
}
