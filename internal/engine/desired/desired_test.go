package desired

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/paddock-run/paddock/internal/base/verbatim"
	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/kind"
	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/reconcile"
	"github.com/paddock-run/paddock/spec"
)

// shop has a database, a migration with inputs, and two servers. A kind is only its traits here.
func shop() *spec.Project {
	return &spec.Project{Resources: []*spec.Resource{
		{ID: "db", Kind: "store", Enabled: true},
		{ID: "migrate", Kind: "job", Enabled: true, Needs: []string{"db"}},
		{ID: "api", Enabled: true, Needs: []string{"migrate"}},
		{ID: "web", Enabled: true},
		{ID: "admin"},
	}}
}

func traitsOf(resource *spec.Resource) kind.Traits {
	return map[string]kind.Traits{"store": {OutlivesUp: true, HasContents: true}, "job": {Job: true, HasInputs: true}}[resource.Kind]
}

var terminal = probes.Identity{PID: 7}

type step func(*State) error

func take(mode api.Mode, holder probes.Identity, names ...string) step {
	return func(s *State) error {
		request := api.ApplyRequest{Selection: api.Selection{Spec: shop(), Names: names}, Mode: mode, Holder: holder, Watch: holder == terminal}
		_, err := s.Take(request, traitsOf)
		return err
	}
}

func detached(mode api.Mode, names ...string) step { return take(mode, probes.Identity{}, names...) }
func stop(ids ...string) step                      { return func(s *State) error { s.Stop(ids); return nil } }
func ctrlC(s *State) error                         { s.Release(terminal); return nil }
func down(s *State) error                          { *s = s.AfterDown(); return nil }

func TestWhatIsWantedAfter(t *testing.T) {
	for name, c := range map[string]struct {
		steps []step
		want  string
	}{
		"up":                                    {[]step{detached(api.ModeUp)}, "api db migrate web"},
		"up of one, with its needs":             {[]step{detached(api.ModeUp, "api")}, "api db migrate"},
		"up keeps what was named before":        {[]step{detached(api.ModeUp, "admin"), detached(api.ModeUp)}, "admin api db migrate web"},
		"a stop":                                {[]step{detached(api.ModeUp), stop("web")}, "api db migrate"},
		"a saved file leaves a stop":            {[]step{detached(api.ModeUp), stop("web"), detached(ModeReapply)}, "api db migrate"},
		"up undoes a stop":                      {[]step{detached(api.ModeUp), stop("web"), detached(api.ModeUp)}, "api db migrate web"},
		"Ctrl-C leaves the database":            {[]step{take(api.ModeUp, terminal), ctrlC}, "db"},
		"Ctrl-C leaves what is also detached":   {[]step{take(api.ModeUp, terminal), detached(api.ModeUp, "web"), ctrlC}, "db web"},
		"start joins a foreground up":           {[]step{take(api.ModeUp, terminal), detached(api.ModeStart, "admin"), ctrlC}, "db"},
		"start beside an up of something else":  {[]step{take(api.ModeUp, terminal, "web"), detached(api.ModeStart, "admin"), ctrlC}, "admin"},
		"down":                                  {[]step{detached(api.ModeUp), down}, ""},
		"a restart while its need is stopped":   {[]step{detached(api.ModeUp), stop("db"), detached(api.ModeRestart, "api")}, "error: cannot restart while db"},
		"a name that the file does not declare": {[]step{detached(api.ModeUp, "wbe")}, "error: "},
	} {
		state, got := State{}.Clone(), ""
		for _, step := range c.steps {
			err := step(&state)
			got = strings.Join(slices.Sorted(maps.Keys(state.Wanted)), " ")
			if err != nil {
				got = "error: " + err.Error()
			}
		}
		if got != c.want && (!strings.HasPrefix(c.want, "error: ") || !strings.HasPrefix(got, c.want)) {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func running(t *testing.T) State {
	state := State{}.Clone()
	if err := detached(api.ModeUp)(&state); err != nil {
		t.Fatal(err)
	}
	return state
}

func TestWhoIsAskedToStartAfresh(t *testing.T) {
	now := time.Unix(1000, 0)
	for name, c := range map[string]struct {
		mode api.Mode
		got  reconcile.Observed
		want uint64
	}{
		"up of what runs":            {api.ModeUp, reconcile.Observed{State: reconcile.Ready, Live: true}, 0},
		"restart":                    {api.ModeRestart, reconcile.Observed{State: reconcile.Ready, Live: true, Generation: 3}, 4},
		"up of what gave up":         {api.ModeUp, reconcile.Observed{State: reconcile.Crashed}, 1},
		"a saved file":               {ModeReapply, reconcile.Observed{State: reconcile.Crashed}, 0},
		"up just before a retry":     {api.ModeUp, reconcile.Observed{State: reconcile.Crashed, RetryAt: now.Add(time.Millisecond)}, 0},
		"up during a long back-off":  {api.ModeUp, reconcile.Observed{State: reconcile.Crashed, RetryAt: now.Add(time.Minute)}, 1},
		"up of a job that finished":  {api.ModeUp, reconcile.Observed{State: reconcile.Done, Finished: true}, 0},
		"up of a server that exited": {api.ModeUp, reconcile.Observed{State: reconcile.Done}, 1},
	} {
		state := running(t)
		state.AskStarts(c.mode, Taken{Named: []string{"web"}, Scope: []string{"web"}}, map[string]reconcile.Observed{"web": c.got}, now, traitsOf)
		if got := state.Wanted["web"].Generation; got != c.want {
			t.Errorf("%s: the generation is %d, want %d", name, got, c.want)
		}
	}
}

func TestAFinishedJobIsRecheckedOnlyAfterWhatCanChangeItsInputs(t *testing.T) {
	for changed, want := range map[string]string{"db": "runs again if db changes its inputs", "web": "", "api": ""} {
		state := running(t)
		plan := []reconcile.Change{{ID: changed, Action: reconcile.Update}}
		state.MarkRechecks([]string{"db", "migrate", "api", "web"}, plan, map[string]reconcile.Observed{"migrate": {Finished: true}}, traitsOf)
		if got := state.Wanted["migrate"].Recheck; got != want {
			t.Errorf("with a change of %s: got %q, want %q", changed, got, want)
		}
	}
}

func TestRebaseKeepsWhatTheLoopFoundOut(t *testing.T) {
	base := running(t)
	proposed, current := base.Clone(), base.Clone()
	current.SetTarget("api", Target{Blocked: "the loop's"})
	current.SetTarget("web", Target{Blocked: "the loop's"})
	current.AskRestart("db", 4)
	proposed.SetTarget("web", Target{Blocked: "the proposal's"})
	proposed.Rebase(base, current)
	got := fmt.Sprint(proposed.Wanted["api"].Blocked, ", ", proposed.Wanted["web"].Blocked, ", ", proposed.Wanted["db"].Generation)
	if want := "the loop's, the proposal's, 5"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestEachResourceKeepsTheCallerThatAppliedIt(t *testing.T) {
	state := running(t)
	state.ChangeCaller(verbatim.Map{"WHO": "first"}, Set([]string{"db", "migrate", "api", "web"}))
	state.ChangeCaller(verbatim.Map{"WHO": "second"}, Set([]string{"api", "web"}))
	state.ChangeCaller(verbatim.Map{"WHO": "third"}, Set([]string{"web"}))
	for id, want := range map[string]string{"db": "first", "api": "second", "web": "third"} {
		caller, isEarlier := state.EarlierCallerOf(id)
		if !isEarlier {
			caller = state.Caller
		}
		if caller["WHO"] != want {
			t.Errorf("%s has the %s caller, want the %s", id, caller["WHO"], want)
		}
	}
}
