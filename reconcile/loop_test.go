package reconcile

import (
	"context"
	"fmt"
	"maps"
	"sync"
	"testing"
	"time"

	"github.com/paddock-run/paddock/spec"
	"pgregory.net/rapid"
)

// A model is a machine on which every action works at once, and notes those out of order.
type model struct {
	mu     sync.Mutex
	want   Desired
	have   map[string]Observed
	faults []string
}

func (m *model) Desired() Desired { return m.want }

func (m *model) Observe() map[string]Observed {
	m.mu.Lock()
	defer m.mu.Unlock()
	return maps.Clone(m.have)
}

func (m *model) Start(_ context.Context, id string) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	target := targetOf(m.want, id)
	if m.have[id].Live {
		m.faults = append(m.faults, id+" was started twice")
	}
	for _, need := range target.Needs {
		if _, stale := CompareFields(m.have[need].Fields, targetOf(m.want, need).Fields); stale || m.have[need].State != Ready {
			m.faults = append(m.faults, fmt.Sprintf("%s was started before its need %s", id, need))
		}
	}
	m.have[id] = running(target)
	return nil
}

func (m *model) Update(_ context.Context, id string) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	got, target := m.have[id], targetOf(m.want, id)
	got.Fields, got.Needs = target.Fields, target.Needs
	m.have[id] = got
	return nil
}

func (m *model) Stop(_ context.Context, id string) error { return m.Forget(id) }

func (m *model) Forget(id string) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	delete(m.have, id)
	return nil
}

func TestTheLoopConvergesFromAnyStateInOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m := &model{want: drawDesired(t), have: allRunning(drawDesired(t))}
		ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
		defer cancel()
		loop := NewLoop(m)
		view := loop.Converge()
		go loop.Run(ctx)
		for ; len(Plan(m.want, m.Observe())) > 0; view = loop.View() {
			select {
			case <-view.Outdated():
			case <-ctx.Done():
				t.Fatalf("stuck at %+v", Plan(m.want, m.Observe()))
			}
		}
		if len(m.faults) > 0 {
			t.Fatal(m.faults)
		}
	})
}

// A slowStart is a model whose starts wait to be let through.
type slowStart struct {
	*model
	proceed chan struct{}
}

func (s slowStart) Start(context.Context, string) error {
	<-s.proceed
	return nil
}

func TestAStartUnderWayIsPendingEvenIfNoLongerWanted(t *testing.T) {
	m := &model{want: Desired{Targets: []Target{{Resource: &spec.Resource{ID: "app", Kind: "process"}}}}}
	driver := slowStart{m, make(chan struct{})}
	defer close(driver.proceed)
	loop := NewLoop(driver)
	loop.Converge()
	m.want = Desired{}
	if got := loop.Converge().Resources["app"]; got.Pending != Stop || got.Kind != "process" {
		t.Errorf("got %+v", got)
	}
}
