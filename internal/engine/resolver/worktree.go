package resolver

import (
	"context"

	"github.com/dustin/go-humanize"
	"github.com/paddock-run/paddock/internal/core/kind"
	"github.com/paddock-run/paddock/internal/engine/runners"
)

// worktreeNotes says what a resource takes from the main checkout.
func (r *Resolver) worktreeNotes(definition kind.Definition) (notes []string) {
	file := r.state.Spec
	if file.Linked == nil {
		return nil
	}
	for _, note := range file.Linked.Notes {
		if note.ID == "" || note.ID == definition.ID {
			notes = append(notes, note.Text)
		}
	}
	if definition.StandIn != "" {
		return notes
	}
	for _, name := range r.Scope.From(definition.Source).BorrowedFiles(r.project.Runners.Kinds.Outline(definition.Resource).Environment) {
		notes = append(notes, name+" is read from the main checkout")
	}
	isNew := runners.Ask(r.project.Runners, definition.Kind, definition.ID, func(runner kind.Copier) bool { return runner.HasNewData(definition) })
	if !isNew || !file.CopiesData() {
		return notes
	}
	bytes, err := r.MeasureSource(definition)
	if err != nil {
		return append(notes, "starts empty, since "+err.Error())
	}
	return append(notes, "gets a copy of the main checkout's data, "+humanize.IBytes(uint64(bytes)))
}

// MeasureSource returns what a copy of the main checkout's data would take, or why none can be made.
func (r *Resolver) MeasureSource(definition kind.Definition) (int64, error) {
	return runners.Call(r.project.Runners, definition.Resource, func(runner kind.Runner) (int64, error) {
		return runner.(kind.Copier).MeasureSource(definition)
	})
}

// Unstage deletes a copy that no start has taken.
func (r *Resolver) Unstage(definition kind.Definition) error {
	return runners.Ask(r.project.Runners, definition.Kind, definition.ID, func(runner kind.Copier) error { return runner.Unstage(definition) })
}

// Stage makes such a copy, which the resource's next start swaps in.
func (r *Resolver) Stage(ctx context.Context, definition kind.Definition) error {
	_, err := runners.Call(r.project.Runners, definition.Resource, func(runner kind.Runner) (struct{}, error) {
		return struct{}{}, runner.(kind.Copier).Stage(ctx, definition)
	})
	return err
}
