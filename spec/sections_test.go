package spec_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"testing"

	"github.com/paddock-run/paddock/spec"
)

var toys = spec.Section{
	Key: "toys", Kind: "toy",
	References: map[string]spec.Safety{"port": spec.ShellSafe, "ports": spec.ShellSafe, "url": spec.Plain, "token": spec.Secret},
	Schema: `{
		#Resource
		port: *"auto" | #Port
		ports?: {[#Name]: #Port}
		colour: *"red" | "blue"
		size: *3 | int & >0 @expect("a whole number above 0")
		weight: *1.5 | number
		loud: *false | bool
		tags: *["new"] | [...#Text]
		labels?: {[#Name]: #Text | null}
		box: {lid: *true | bool}
		data_dir?: #NonEmpty
	}`,
}

func register(t *testing.T, section spec.Section) {
	t.Cleanup(spec.ForgetRegistered)
	spec.Register(section)
}

func TestSectionOf(t *testing.T) {
	expect(t, spec.SectionOf("toy"), spec.Section{})
	register(t, toys)
	register(t, spec.Section{Kind: "toy", Key: "other"})
	register(t, spec.Section{Kind: spec.KindProcess})
	expect(t, spec.SectionOf("toy"), toys)
	expect(t, spec.SectionOf(spec.KindProcess).Key, "processes")
	expect(t, spec.SectionOf(spec.KindPostgres).References["url"], spec.Secret)
	expect(t, spec.SectionOf(spec.KindDevDaemon).References["url"], spec.ShellSafe)
}

func TestARegisteredKindIsLoaded(t *testing.T) {
	register(t, toys)
	project := parse(t, `
processes:
  api: {command: "serve ${{ ball.port }}", port: auto, env: {BALL: "${{ ball.url }}"}}
toys:
  ball:
  kite:
    description: flies
    optional: true
    needs: [api]
    ports: {line: 4000}
    loud: yes
    weight: 2.50
    data_dir: here
    tags: [1.10, "${{api.url}}"]
    labels: {a: "${{env.A||'x'}}", b: null}
`)
	expect(t, project.Resource("ball").Keys, map[string]any{
		"colour": "red", "size": "3", "weight": "1.5", "loud": "false", "tags": []any{"new"}, "box": map[string]any{"lid": "true"},
	})
	kite := project.Resource("kite")
	expect(t, kite, &spec.Resource{
		ID: "kite", Kind: "toy", Description: "flies", Enabled: true, Optional: true, Needs: []string{"api"},
		Ports: []spec.Port{{}, {Name: "line", Fixed: 4000}},
		Keys: map[string]any{
			"colour": "red", "size": "3", "weight": "2.50", "loud": "true", "data_dir": "here", "box": map[string]any{"lid": "true"},
			"tags": []any{"1.10", "${{ api.url }}"}, "labels": map[string]any{"a": "${{ env.A || 'x' }}", "b": nil},
		},
	})
	expect(t, fmt.Sprint(kite.References()), "[env.A api.url]")

	var stored spec.Project
	expect(t, json.Unmarshal([]byte(asJSON(project)), &stored), nil)
	expect(t, stored.Resources, project.Resources)
}

func TestMistakesInARegisteredKind(t *testing.T) {
	register(t, toys)
	for text, want := range map[string]string{
		"toys: {a: {size: 0}}":                                              `1:18: "size" must be a whole number above 0`,
		"toys: {a: {color: red}}":                                           `1:12: unknown key "color" in "a"; did you mean "colour"?`,
		"toys: {a: {tags: ['${{ b.url }}']}}":                               `1:20: b.url refers to "b", which is not defined`,
		"toys: {a: {tags: ['${{ a.dir }}']}}":                               `"a" has no "dir"`,
		"toys: {a: }\nprocesses: {a: {command: x}}":                         `2:13: the name "a" is taken on line 1`,
		"toys: {a: }\nprocesses: {b: {command: 'x ${{ a.url }}'}}":          "a.url cannot go in a shell string",
		"toys: {a: }\nprocesses: {b: {command: 'x ${{ a.token }}'}}":        "a.token cannot go in a shell string",
		"toys: {a: }\nprocesses: {b: {command: [x, '${{ a.token }}']}}":     "a.token is a secret",
		"toys: {a: {needs: [b]}}\nprocesses: {b: {command: x, needs: [a]}}": "the needs form a cycle",
	} {
		_, diagnostics := spec.Parse("paddock.yaml", []byte(text))
		expect(t, len(diagnostics), 1)
		expectError(t, errors.New(fmt.Sprint(diagnostics)), want)
	}
}

func TestAPolicyCoversARegisteredKind(t *testing.T) {
	register(t, toys)
	dir := folder(t, "paddock.yaml", "toys: {a: {size: 9}, b: {size: 2}}", "paddock.cue", "toys: [string]: size: <5")
	_, diagnostics := spec.Load(filepath.Join(dir, "paddock.yaml"), spec.Options{Policy: true})
	expect(t, len(diagnostics), 1)
	expect(t, diagnostics[0].Column, 18)
}

func TestRegisterRefusesABrokenSection(t *testing.T) {
	for want, section := range map[string]spec.Section{
		"needs a Kind, a Key and a Schema": {Kind: "toy", Key: "toys"},
		`key "check" already`:              {Kind: "toy", Key: "check", Schema: "{}"},
		"not valid CUE":                    {Kind: "toy", Key: "toys", Schema: "{size: #Missing}"},
	} {
		func() {
			defer func() { expectError(t, fmt.Errorf("%v", recover()), want) }()
			register(t, section)
		}()
	}
}
