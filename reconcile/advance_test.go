package reconcile

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"testing"

	"github.com/paddock-run/paddock/spec"
	"pgregory.net/rapid"
)

// A spotModel is a model that can look at one resource, and notes the order of its stops.
type spotModel struct {
	*model
	edition uint64
	stopped []string
}

func (m *spotModel) Edition() uint64 { return m.edition }

func (m *spotModel) ObserveOne(id string) (Observed, bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	got, traced := m.have[id]
	return got, traced
}

func (m *spotModel) Stop(ctx context.Context, id string) error {
	m.mu.Lock()
	m.stopped = append(m.stopped, id)
	m.mu.Unlock()
	return m.model.Stop(ctx, id)
}

func chainOf(length int) (want Desired, ids []string) {
	for i := range length {
		resource := &spec.Resource{ID: fmt.Sprint("link", i), Kind: "fake", Needs: slices.Clone(ids[max(i-1, 0):])}
		want.Targets, ids = append(want.Targets, Target{Resource: resource}), append(ids, resource.ID)
	}
	return want, ids
}

// advanceOnly lets the operations end, and advances, so many times. It makes no pass.
func advanceOnly(loop *Loop, times int) {
	for range times {
		loop.operations.Wait()
		loop.advance()
	}
	loop.operations.Wait()
}

func TestOnePassTakesAChainUpAndOneTakesItDown(t *testing.T) {
	want, ids := chainOf(50)
	m := &spotModel{model: &model{want: want, have: map[string]Observed{}}}
	loop := NewLoop(m)
	loop.Converge()
	advanceOnly(loop, len(ids))
	if len(m.have) != len(ids) || len(m.faults) > 0 {
		t.Fatalf("%d run, with the faults %v", len(m.have), m.faults)
	}

	m.want, m.edition = Desired{}, 1
	loop.Converge()
	advanceOnly(loop, len(ids))
	if slices.Reverse(ids); !slices.Equal(m.stopped, ids) {
		t.Errorf("stopped %v", m.stopped)
	}
}

func TestNothingAdvancesOnWhatHasChangedSinceThePass(t *testing.T) {
	for name, change := range map[string]func(*spotModel){
		"what is wanted":      func(m *spotModel) { m.edition++ },
		"the need":            func(m *spotModel) { m.have["link0"] = Observed{Kind: "fake", State: Crashed} },
		"a need that was met": func(m *spotModel) { m.have["old"] = Observed{Kind: "fake", State: Unhealthy, Live: true} },
	} {
		t.Run(name, func(t *testing.T) {
			want, _ := chainOf(2)
			old := Target{Resource: &spec.Resource{ID: "old", Kind: "fake"}}
			want.Targets[1].Needs = append(want.Targets[1].Needs, old.ID)
			want.Targets = append(want.Targets, old)
			m := &spotModel{model: &model{want: want, have: map[string]Observed{old.ID: running(old)}}}
			loop := NewLoop(m)
			loop.Converge()
			loop.operations.Wait()
			change(m)
			advanceOnly(loop, 1)
			if _, started := m.have["link1"]; started {
				t.Error("link1 was started")
			}
		})
	}
}

func TestAdvancesKeepTheOrderOfPasses(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		m := &spotModel{model: &model{want: drawDesired(t), have: allRunning(drawDesired(t))}}
		before := maps.Clone(m.have)
		loop := NewLoop(m)
		for passes := 0; len(Plan(m.want, m.Observe())) > 0; passes++ {
			if passes > 3*len(names) {
				t.Fatalf("stuck at %+v", Plan(m.want, m.Observe()))
			}
			loop.Converge()
			advanceOnly(loop, rapid.IntRange(0, len(names)).Draw(t, "advances"))
		}
		for i, id := range m.stopped {
			for _, need := range before[id].Needs {
				if slices.Contains(m.stopped[:i], need) {
					t.Errorf("%s was stopped after its need %s", id, need)
				}
			}
		}
		if len(m.faults) > 0 {
			t.Fatal(m.faults)
		}
	})
}

func TestALinkThatEndsOutOfTurnDoesNotFreeItsNeed(t *testing.T) {
	want, _ := chainOf(3)
	m := &spotModel{model: &model{have: allRunning(want)}}
	middle := m.have["link1"]
	middle.State = Starting
	m.have["link1"] = middle
	loop := NewLoop(m)
	// The last link is slow to stop.
	loop.running["link2"] = &operation{action: Stop, cancel: func() {}}
	loop.Converge()
	m.have["link1"] = Observed{Kind: "fake", State: Crashed, Needs: middle.Needs}
	advanceOnly(loop, 2)
	if len(m.stopped) > 0 {
		t.Errorf("stopped %v", m.stopped)
	}
}
