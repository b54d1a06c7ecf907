package reconcile

import (
	"maps"
	"testing"
	"time"

	"github.com/paddock-run/paddock/spec"
)

// begins returns the operations that one pass would begin, and when the next pass is due.
func begins(want Desired, have map[string]Observed, now time.Time) (map[string]Action, time.Time) {
	s := newSchedule(want, have, map[string]*operation{}, nil, now)
	begun := map[string]Action{}
	for _, change := range s.plan {
		if action := s.next(change); action != "" {
			begun[change.ID] = action
		}
	}
	return begun, s.due
}

func TestWhatAPassBegins(t *testing.T) {
	now := time.Now()
	later := now.Add(time.Minute)
	changed := []Field{{Path: "command", Value: "new"}}
	resource := func(id string, ports ...spec.Port) *spec.Resource {
		return &spec.Resource{ID: id, Kind: "fake", Ports: ports}
	}
	live := func(needs ...string) Observed {
		return Observed{Kind: "fake", State: Ready, Live: true, Needs: needs}
	}
	crashed := func(retryAt time.Time) Observed { return Observed{Kind: "fake", State: Crashed, RetryAt: retryAt} }
	holder := Observed{Kind: "fake", State: Ready, Live: true, Ports: map[string]int{"http": 3000}}
	borrowed := Observed{Kind: "fake", State: Ready, Live: true, Borrowed: true}

	for _, test := range []struct {
		name     string
		targets  []Target
		declared map[string]bool
		have     map[string]Observed
		want     map[string]Action
		wantDue  time.Time
	}{
		{
			name: "a dependent stops before its need, and the unrelated at once",
			have: map[string]Observed{"db": live(), "api": live("db"), "docs": live()},
			want: map[string]Action{"api": Stop, "docs": Stop},
		},
		{
			name: "the order of stops holds through a finished job",
			have: map[string]Observed{
				"db": live(), "api": live("migrate"),
				"migrate": {Kind: "fake", State: Done, Finished: true, Needs: []string{"db"}},
			},
			declared: map[string]bool{"migrate": true},
			want:     map[string]Action{"api": Stop},
		},
		{
			name:    "restarts stop in the same order",
			targets: []Target{{Resource: resource("db"), Fields: changed}, {Resource: resource("api"), Fields: changed}},
			have:    map[string]Observed{"db": live(), "api": live("db")},
			want:    map[string]Action{"api": Stop},
		},
		{
			name:    "a crash waits out its back-off",
			targets: []Target{{Resource: resource("api")}},
			have:    map[string]Observed{"api": crashed(later)},
			wantDue: later,
		},
		{
			name:    "a crash starts again after its back-off",
			targets: []Target{{Resource: resource("api")}},
			have:    map[string]Observed{"api": crashed(now)},
			want:    map[string]Action{"api": Start},
		},
		{
			name:    "a request or an edit cuts the back-off short",
			targets: []Target{{Resource: resource("asked"), Generation: 1}, {Resource: resource("edited"), Fields: changed}},
			have:    map[string]Observed{"asked": crashed(later), "edited": crashed(later)},
			want:    map[string]Action{"asked": Start, "edited": Start},
		},
		{
			name:    "a start waits for the holder of its fixed port, and for no other",
			targets: []Target{{Resource: resource("new", spec.Port{Fixed: 3000})}, {Resource: resource("other", spec.Port{Fixed: 3001})}},
			have:    map[string]Observed{"old": holder},
			want:    map[string]Action{"old": Stop, "other": Start},
		},
		{
			name:    "a start waits for the holder of its preferred port",
			targets: []Target{{Resource: resource("new", spec.Port{Prefer: 3000})}},
			have:    map[string]Observed{"old": holder},
			want:    map[string]Action{"old": Stop},
		},
		{
			name:    "a blocked definition leaves the old one running",
			targets: []Target{{Resource: resource("api"), Fields: changed, Blocked: "its folder is gone"}},
			have:    map[string]Observed{"api": live()},
			want:    map[string]Action{"api": Update},
		},
		{
			name: "what is borrowed is not stopped for leaving the file",
			have: map[string]Observed{"db": borrowed},
			want: map[string]Action{"db": Forget},
		},
		{
			name:     "what is borrowed is stopped on request",
			declared: map[string]bool{"db": false},
			have:     map[string]Observed{"db": borrowed},
			want:     map[string]Action{"db": Stop},
		},
	} {
		t.Run(test.name, func(t *testing.T) {
			got, due := begins(Desired{Targets: test.targets, Declared: test.declared}, test.have, now)
			if !maps.Equal(got, test.want) {
				t.Errorf("began %v, want %v", got, test.want)
			}
			if !due.Equal(test.wantDue) {
				t.Errorf("the next pass is due at %v, want %v", due, test.wantDue)
			}
		})
	}
}

func TestABlockedResourceShowsWhy(t *testing.T) {
	const why = "its folder is gone"
	want := Desired{Targets: []Target{{Resource: &spec.Resource{ID: "api", Kind: "fake"}, Blocked: why}}}
	if got := Survey(want, nil).Resources["api"]; got.State != Blocked || got.Reason != why {
		t.Errorf("got %s: %q", got.State, got.Reason)
	}
}
