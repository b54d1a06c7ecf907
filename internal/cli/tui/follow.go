//go:build unix

package tui

import (
	"context"
	"fmt"
	"slices"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/client"
	"github.com/paddock-run/paddock/reconcile"
	"github.com/paddock-run/paddock/spec"
)

const (
	// sampleEvery paces what no event announces: CPU, memory and a saved file.
	sampleEvery = 1500 * time.Millisecond
	// leastPause keeps a storm of changes from becoming a storm of calls.
	leastPause = 80 * time.Millisecond
)

// follow turns to the checkout at m.Location.
func (m *model) follow() {
	if m.leave != nil {
		m.leave()
	}
	ctx, cancel := context.WithCancel(m.ctx)
	m.leave, m.edition = cancel, m.edition+1
	m.status, m.file, m.sampled, m.selected = api.Status{}, savedFile{}, sample{}, ""
	edition := m.edition
	f := &follower{Options: m.Options, changed: make(chan struct{}, 1), tell: func(apply func(*model)) {
		m.send(change(func(m *model) tea.Cmd {
			if m.edition == edition {
				apply(m)
			}
			return nil
		}))
	}}
	go f.watch(ctx)
	go f.run(ctx)
	m.followLog()
}

// A follower keeps the model's status and file current, from goroutines of its own.
type follower struct {
	Options
	tell    func(func(*model))
	changed chan struct{}

	// file is the last one that was valid, and stamp that of the last one read.
	file   *spec.Project
	stamp  string
	saved  savedFile
	states string
}

func (f *follower) watch(ctx context.Context) {
	persist(ctx, func() error {
		return client.Stream(ctx, f.Client, api.Watch, &struct{}{}, func(api.Summary) error {
			select {
			case f.changed <- struct{}{}:
			default:
			}
			return nil
		})
	})
}

// persist calls again after a failure, such as a supervisor that cannot start for now.
func persist(ctx context.Context, call func() error) {
	for call() != nil {
		select {
		case <-ctx.Done():
			return
		case <-time.After(sampleEvery):
		}
	}
}

func (f *follower) run(ctx context.Context) {
	for {
		if err := f.refresh(ctx); err != nil && ctx.Err() == nil {
			f.tell(func(m *model) { m.message = err.Error() })
		}
		time.Sleep(leastPause)
		select {
		case <-ctx.Done():
			return
		case <-f.changed:
		case <-time.After(sampleEvery):
		}
	}
}

func (f *follower) refresh(ctx context.Context) error {
	stamp := f.Stamp(f.Location, f.file)
	isSaved := stamp != f.stamp
	if isSaved {
		f.stamp, f.saved = stamp, savedFile{}
		if f.saved.request, f.saved.err = f.request(); f.saved.err == nil {
			f.file = f.saved.request.Spec
		}
	}
	status, err := client.Call(ctx, f.Client, api.GetStatus, api.Selection{Location: f.Location, Spec: f.file})
	if err != nil {
		return err
	}
	f.tell(func(m *model) {
		if m.takeStatus(status, time.Now()); len(status.Warnings) > 0 {
			m.message = status.Warnings[0]
		}
	})
	// A plan may ask servers, so it is made only when it may have changed.
	if states := statesOf(status); isSaved || states != f.states {
		f.states = states
		saved := f.planned(ctx, f.saved)
		f.tell(func(m *model) { m.file = saved })
	}
	return nil
}

// request is the `up` that the UI was started for, with the file as it is now.
func (o Options) request() (api.ApplyRequest, error) {
	request, err := o.Request(o.Location)
	if up := o.Foreground; up != nil && up.Location.Path == o.Location.Path {
		request.Names, request.Holder, request.Watch = up.Names, up.Holder, up.Watch
	}
	return request, err
}

func (o Options) planned(ctx context.Context, file savedFile) savedFile {
	if file.err == nil {
		var plan api.Plan
		plan, file.err = o.Client.Plan(ctx, file.request)
		file.changes = plan.Changes
	}
	return file
}

func statesOf(status api.Status) (text string) {
	for _, r := range status.Resources {
		text += fmt.Sprint(r.State == reconcile.Ready || r.State == reconcile.Done, api.Value(r.PID), " ")
	}
	return text
}

// edits counts the changes that come from the file, and not from something being stopped.
func (f savedFile) edits() int {
	return len(slices.DeleteFunc(slices.Clone(f.changes), func(change reconcile.Change) bool {
		return len(change.Fields) == 0 && change.Action != reconcile.Stop
	}))
}
