package schema

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/paddock-run/paddock"
	"github.com/paddock-run/paddock/spec/internal/yamltree"
)

// applyWithRule holds text against schema.cue with one more rule for a process.
func applyWithRule(rule, text string) (*yamltree.Node, *yamltree.Report) {
	source := strings.Replace(paddock.Schema, "\n#Process: {\n", "\n#Process: {\n"+rule+"\n", 1)
	report := &yamltree.Report{}
	return NewValidator(source).Apply(yamltree.Parse("paddock.yaml", []byte(text), report), report), report
}

func TestARuleAcrossTwoFieldsHoldsForEveryEntry(t *testing.T) {
	_, report := applyWithRule(`if restart == "always" {max_restarts: >0}`, `processes:
  good: {command: a, restart: always, max_restarts: 1}
  other: {command: a, restart: on-failure, max_restarts: 0}
  bad: {command: a, restart: always, max_restarts: 0}
`)
	if !report.Failed() {
		t.Fatal("the process that breaks the rule passed")
	}
	for _, problem := range report.Problems {
		if problem.Line != 4 || !strings.Contains(problem.Message, "processes.bad.max_restarts") {
			t.Errorf("line %d: %s; want only the max_restarts on line 4", problem.Line, problem.Message)
		}
	}
}

func TestADefaultCanDependOnAnotherField(t *testing.T) {
	tree, report := applyWithRule(`label: *dir | string`, "processes: {a: {dir: one}, b: {dir: two}}")
	if got := tree.Get("processes").Get("b").Get("label").String(); got != "two" || report.Failed() {
		t.Errorf("the label is %q, with %v; want two", got, report.Problems)
	}
}

// padding makes a file large enough for the schema to be cut down to its keys.
func padding() (entries string) {
	for i := range 20 {
		entries += fmt.Sprintf("  pad%d: {command: a}\n", i)
	}
	return entries
}

func TestARuleSeesTheDefaultsOfKeysThatNobodyWrote(t *testing.T) {
	for _, rule := range []string{
		`if dir == "bad" {max_restarts: _|_}`,
		`if dir == "bad" && max_restarts > 2 {dir: "other"}`,
		`if dir == "bad" && stop["scope"] == "unit" {dir: "other"}`,
		`if dir == "bad" && len(stop) == 4 {dir: "other"}`,
		`if dir == "bad" {for _, value in stop if value == "unit" {dir: "other"}}`,
		"max_restarts: <100\nif dir == \"bad\" {dir: \"other\"}",
		`if dir == "bad" && schedule == _|_ {dir: "other"}`,
	} {
		for _, others := range []string{"", padding()} {
			if _, report := applyWithRule(rule, "processes:\n  a: {dir: good}\n"+others); report.Failed() {
				t.Errorf("%s: a good process fails with %v", rule, report.Problems)
			}
			if _, report := applyWithRule(rule, "processes:\n  a: {dir: bad}\n"+others); !report.Failed() {
				t.Errorf("%s: a bad process passes", rule)
			}
		}
	}
}

func TestALargeFileGetsTheDefaultsOfASmallOne(t *testing.T) {
	const file = "postgres: {db: {}}\nprocesses:\n  a: {command: x, once: true, env_file: [{path: .env}], stop: {grace: 1s}}\n"
	small, _ := applyWithRule("", file)
	large, report := applyWithRule("", file+padding())
	if report.Failed() || large.Get("processes").Get("a").Get("stop").Get("signal").String() != "SIGTERM" {
		t.Fatalf("no default signal, with %v", report.Problems)
	}
	for section, id := range map[string]string{"postgres": "db", "processes": "a"} {
		data := func(tree *yamltree.Node) any { return Outline{}.Data(tree.Get(section).Get(id), "") }
		if !reflect.DeepEqual(data(small), data(large)) {
			t.Errorf("got %v, want %v", data(large), data(small))
		}
	}
}

func TestTheSchemaCanBeCutDown(t *testing.T) {
	if parseSchema(paddock.Schema).inRules == nil {
		t.Error("a rule reads keys without naming them, so large files load several times more slowly")
	}
}

func TestSparingKeysChangesNoResult(t *testing.T) {
	// Any key may matter to this rule, so CUE is spared none.
	const spareNothing = "\nif len(stop) > 99 {dir: \"never\"}"
	rules := []string{
		"", `label: "x" | *[if tty {"shown"}, "hidden"][0] | string`, `label: string | *dir`, `label: string | *stop.signal`,
		`extra: #Find`, `extra: #Login`, `extra: #NonEmpty`, `if restart == "on-failure" {max_restarts: >0}`, `stop: grace: "1s"`,
	}
	entries := []string{"command: a", "once: true", "restart: always", "tty: true", "dir: b", "max_restarts: 0", "stop: {signal: SIGINT}", "ready: {log: up}"}
	for _, rule := range rules {
		for _, entry := range entries {
			file := "processes:\n  a: {" + entry + "}\n" + padding()
			got, gotReport := applyWithRule(rule, file)
			want, wantReport := applyWithRule(rule+spareNothing, file)
			if gotReport.Failed() != wantReport.Failed() {
				t.Errorf("with %q and %q: got %v, want %v", rule, entry, gotReport.Problems, wantReport.Problems)
			} else if got, want := (Outline{}).Data(got, ""), (Outline{}).Data(want, ""); !gotReport.Failed() && !reflect.DeepEqual(got, want) {
				t.Errorf("with %q and %q: got %v, want %v", rule, entry, got, want)
			}
		}
	}
}
