package schema

import (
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
