package project

import (
	"slices"
	"sync"
)

// Warnings are told once, to the next client that changes something or asks for status.
type Warnings struct {
	mu     sync.Mutex
	untold []error
}

// Add keeps a warning until it is told.
func (w *Warnings) Add(warning error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.untold = append(w.untold, warning)
}

// AddOnce is Add, unless the same is waiting to be told.
func (w *Warnings) AddOnce(warning error) {
	if !slices.Contains(texts(w.peek()), warning.Error()) {
		w.Add(warning)
	}
}

func (w *Warnings) peek() []error {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.untold)
}

func (w *Warnings) take() []error {
	w.mu.Lock()
	defer w.mu.Unlock()
	untold := w.untold
	w.untold = nil
	return untold
}

func (p *Project) takeWarnings() []error {
	warnings := append(p.shared.Warnings.take(), p.warnings.take()...)
	if err := p.shared.Logs.Err(); err != nil {
		warnings = append(warnings, err)
	}
	return warnings
}

func texts(warnings []error) (all []string) {
	for _, warning := range warnings {
		all = append(all, warning.Error())
	}
	return all
}
