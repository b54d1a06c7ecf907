package wait

import (
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/paddock-run/paddock/internal/engine/desired"
	"github.com/paddock-run/paddock/reconcile"
	"github.com/paddock-run/paddock/spec"
)

func TestJudge(t *testing.T) {
	began := time.Unix(1000, 0)
	now := began.Add(10 * time.Second)
	wanted := func(got reconcile.Observed) reconcile.Status { return reconcile.Status{Observed: got, Wanted: true} }
	waitsOn := func(id string) reconcile.Status {
		return reconcile.Status{Wanted: true, Pending: reconcile.Start, WaitsOn: []string{id}}
	}
	ready, crashed := wanted(reconcile.Observed{State: reconcile.Ready}), wanted(reconcile.Observed{State: reconcile.Crashed, Reason: "exit 1"})
	state := desired.State{
		Spec:   &spec.Project{Resources: []*spec.Resource{{ID: "api"}, {ID: "db"}, {ID: "mail", Optional: true}}},
		Wanted: map[string]desired.Want{"api": {}, "db": {}, "mail": {}},
	}
	type statuses = map[string]reconcile.Status

	for name, c := range map[string]struct {
		up, down statuses
		want     string
	}{
		"ready":            {up: statuses{"api": ready}, want: "over"},
		"crashed for good": {up: statuses{"api": crashed}, want: "over; api: exit 1"},
		"about to retry":   {up: statuses{"api": wanted(reconcile.Observed{State: reconcile.Crashed, RetryAt: now})}, want: "busy"},
		"blocked":          {up: statuses{"api": {Wanted: true, Failure: "no port"}}, want: "over; api: no port"},
		"stopped meanwhile": {
			up: statuses{"api": {}}, want: "over; api: it was stopped; run `paddock start api`",
		},
		"starting": {
			up: statuses{"api": wanted(reconcile.Observed{State: reconcile.Starting, StartedAt: began, Timeout: time.Minute})}, want: "busy for 50s",
		},
		"starting since long before the wait": {
			up: statuses{"api": wanted(reconcile.Observed{State: reconcile.Starting, StartedAt: began.Add(-time.Hour), Timeout: time.Minute})}, want: "busy for 50s",
		},
		"past its timeout": {
			up:   statuses{"api": wanted(reconcile.Observed{State: reconcile.Starting, StartedAt: began, Timeout: time.Second})},
			want: "over; api: not ready after 1s, and still running",
		},
		"asked for a fresh answer": {
			up: statuses{"api": wanted(reconcile.Observed{State: reconcile.Ready, Unconfirmed: true, Timeout: time.Minute})}, want: "busy for 1m0s",
		},
		"unhealthy, and given a moment": {
			up: statuses{"api": wanted(reconcile.Observed{State: reconcile.Unhealthy, Unconfirmed: true, Timeout: time.Millisecond})}, want: "busy for 10s",
		},
		"unhealthy": {up: statuses{"api": wanted(reconcile.Observed{State: reconcile.Unhealthy, Reason: "500"})}, want: "over; api: 500"},
		"with no probe, and just started": {
			up: statuses{"api": wanted(reconcile.Observed{State: reconcile.Ready, Unproven: true, StartedAt: now})}, want: "busy for 2s",
		},
		"the root cause alone is named": {up: statuses{"api": waitsOn("db"), "db": crashed}, want: "over; db: exit 1 holds up [api]"},
		"an optional need that failed":  {up: statuses{"api": waitsOn("mail"), "mail": crashed}, want: "busy; mail (optional): exit 1"},
		"still stopping":                {down: statuses{"api": {Pending: reconcile.Stop}}, want: "busy"},
		"gone":                          {down: statuses{"api": {}}, want: "over"},
		"cannot be stopped":             {down: statuses{"api": {Pending: reconcile.Stop, Failure: "stuck"}}, want: "over; api: stuck"},
	} {
		all := statuses{}
		maps.Copy(all, c.up)
		maps.Copy(all, c.down)
		goal := Goal{Up: slices.Sorted(maps.Keys(c.up)), Down: slices.Sorted(maps.Keys(c.down))}
		if got := describe(Begin(began, 2*time.Second).Judge(goal, all, state, now), now); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestAWaitOutlastsOnlyAFewRestarts(t *testing.T) {
	now := time.Unix(1000, 0)
	w := Begin(now, 0)
	for _, c := range []struct {
		restarts int
		want     string
	}{{20, "busy"}, {24, "busy"}, {25, "over; api: exit 1 (it keeps restarting)"}} {
		status := reconcile.Status{Wanted: true, Observed: reconcile.Observed{State: reconcile.Crashed, Reason: "exit 1", RetryAt: now, Restarts: c.restarts}}
		judged := w.Judge(Goal{Up: []string{"api"}}, map[string]reconcile.Status{"api": status}, desired.State{}.Clone(), now)
		if got := describe(judged, now); got != c.want {
			t.Errorf("after %d restarts: got %q, want %q", c.restarts, got, c.want)
		}
	}
}

func TestASuspensionStartsATimeoutAnew(t *testing.T) {
	began := time.Unix(1000, 0)
	starting := reconcile.Observed{State: reconcile.Starting, StartedAt: began, Timeout: time.Minute}
	for name, pending := range map[string]reconcile.Action{"after the start": "", "in the midst of the start": reconcile.Start} {
		t.Run(name, func(t *testing.T) {
			w := Begin(began, 0)
			judge := func(pending reconcile.Action, now time.Time) Judgement {
				statuses := map[string]reconcile.Status{"api": {Wanted: true, Pending: pending, Observed: starting}}
				return w.Judge(Goal{Up: []string{"api"}}, statuses, desired.State{}.Clone(), now)
			}
			judge(pending, began)
			resumed := began.Add(time.Hour)
			now := resumed
			for judged := judge("", now); judged.Busy; judged = judge("", now) {
				now = judged.Next
			}
			if waited := now.Sub(resumed); waited != time.Minute {
				t.Errorf("it waited %s after the suspension, want 1m", waited)
			}
		})
	}
}

func describe(judged Judgement, now time.Time) string {
	text := "over"
	if judged.Busy {
		text = "busy"
	}
	if !judged.Due.IsZero() {
		text += fmt.Sprint(" for ", judged.Due.Sub(now))
	}
	for _, failure := range judged.Failures {
		text += "; " + failure.ID
		if failure.Optional {
			text += " (optional)"
		}
		text += ": " + failure.Reason
		if len(failure.Waiting) > 0 {
			text += fmt.Sprint(" holds up ", failure.Waiting)
		}
	}
	return text
}
