package pipeline

import (
	"testing"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/spec"
)

func TestUnnamedStepsWithOneCommandAreCachedApart(t *testing.T) {
	r := &Runner{}
	r.Settings.DataDir, r.Project.Location.Path = t.TempDir(), "/shop"
	web := spec.Step{Run: spec.Command{Shell: "npm test"}, Dir: "web", Inputs: []string{"web"}}
	admin := web
	admin.Dir = "admin"
	passed := []api.StepResult{{Status: api.StepPassed}}

	r.remember([]spec.Step{web}, []string{"old"}, passed)
	r.remember([]spec.Step{web}, []string{"web"}, passed)
	r.remember([]spec.Step{admin}, []string{"admin"}, passed)
	if !r.hasPassed(web, "web") || !r.hasPassed(admin, "admin") {
		t.Error("one step's pass replaced the other's")
	}
	if r.hasPassed(web, "old") {
		t.Error("a pass before the last is kept")
	}
}
