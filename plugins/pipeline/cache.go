package pipeline

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/runtime/state"
	"github.com/paddock-run/paddock/runtime/watch"
	"github.com/paddock-run/paddock/spec"
)

// cacheKey sums up a step's files, its definition and those of what it needs.
// It is empty for a step that is to run every time.
func (r *Runner) cacheKey(ctx context.Context, step spec.Step) string {
	if len(step.Inputs) == 0 {
		return ""
	}
	files, err := watch.Digest(r.Project.Location.Dir, step.Inputs)
	// Globs that match nothing are a slip, and must not switch a step off.
	if noFiles, _ := watch.Digest(r.Project.Location.Dir, []string{"x", "!x"}); err != nil || files == noFiles {
		return ""
	}
	resolved, err := r.resolve(ctx, step)
	if err != nil {
		return ""
	}
	parts := []any{files, step, resolved.Outside, r.Variables}
	for _, id := range r.Project.Spec.WithNeeds(step.Needs) {
		parts = append(parts, r.Project.Spec.Resource(id))
	}
	return digest(parts)
}

func digest(value any) string {
	encoded, _ := json.Marshal(value)
	sum := sha256.Sum256(encoded)
	return hex.EncodeToString(sum[:])
}

// cacheSlot tells steps apart. A label does not, as unnamed steps may run one command in several folders.
func cacheSlot(step spec.Step) string { return cmp.Or(step.Name, digest(step)) }

func (r *Runner) cachePath() string { return r.Settings.PassedSteps(r.Project.Location.ID()) }

func (r *Runner) hasPassed(step spec.Step, key string) bool {
	if key == "" {
		return false
	}
	if r.passed == nil {
		r.passed, _ = state.Load[map[string]string](r.cachePath())
	}
	return r.passed[key] == cacheSlot(step)
}

// remember keeps, for each step, only the key with which it last passed.
func (r *Runner) remember(steps []spec.Step, keys []string, results []api.StepResult) {
	if !slices.ContainsFunc(results, func(result api.StepResult) bool { return result.Status != api.StepCached }) {
		return
	}
	// It is read again, since another run may have added to it.
	stored, err := state.Load[map[string]string](r.cachePath())
	if errors.Is(err, state.ErrNewer) {
		return
	}
	passed := map[string]string{}
	maps.Copy(passed, stored)
	for i, step := range steps {
		if len(step.Inputs) > 0 {
			maps.DeleteFunc(passed, func(_, slot string) bool { return slot == cacheSlot(step) })
		}
		if keys[i] != "" && (results[i].Status == api.StepPassed || results[i].Status == api.StepCached) {
			passed[keys[i]] = cacheSlot(step)
		}
	}
	r.passed = passed
	if !maps.Equal(passed, stored) {
		// Losing it costs only a run.
		_ = state.Save(r.cachePath(), passed)
	}
}
