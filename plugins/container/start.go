//go:build unix

package container

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/paddock-run/paddock/internal/core/kind"
	"github.com/paddock-run/paddock/plugins/container/internal/engine"
	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/runtime/unit"
	"golang.org/x/sync/errgroup"
)

// Obstacle implements kind.Runner.
func (r *runner) Obstacle(definition kind.Definition) error {
	_, _, err := r.survey(context.Background(), definition.Launch.(launch))
	return err
}

// survey returns the engine and its containers, if nothing there is in the way.
func (r *runner) survey(ctx context.Context, l launch) (engine.Engine, []engine.Container, error) {
	e, err := r.findEngine(ctx, l.caller)
	if err != nil {
		return e, nil, err
	}
	// A start asks for the image next, and each call takes the engine a while.
	go func() { _, _ = r.image(ctx, e, l.run.Image, fresh) }()
	all, err := r.look(ctx, e, fresh)
	if err != nil {
		return e, nil, err
	}
	if slices.ContainsFunc(all, func(c engine.Container) bool { return c.Name == l.run.Name && c.Owner != l.run.Owner }) {
		return e, nil, fmt.Errorf("its name is taken by a container that is not this project's; move that with `%s rename %s NEW-NAME`", e.Name(), l.run.Name)
	}
	for _, mount := range l.run.Mounts {
		// A folder is made if it is missing, but one in the place of a file would only confuse.
		if _, err := os.Stat(mount.Source); errors.Is(err, fs.ErrNotExist) && filepath.Ext(filepath.Base(mount.Source)[1:]) != "" {
			return e, nil, fmt.Errorf("%s does not exist, so it cannot be mounted; create it, or correct `volumes`", mount.Source)
		}
	}
	return e, all, nil
}

// A lastingError is one that would come again, so that only the next `up` tries once more.
type lastingError struct{ error }

// Start implements kind.Runner.
func (r *runner) Start(ctx context.Context, definition kind.Definition) error {
	id, l := definition.ID, definition.Launch.(launch)
	e, all, err := r.survey(ctx, l)
	if err != nil {
		return err
	}
	in, err := r.begin(id, record{
		Boot: probes.BootID(), Engine: e, Owner: l.run.Owner, Name: l.run.Name, Network: l.run.Network, Grace: definition.Container.StopGrace, Starting: true,
	})
	if err == nil && len(in.own(all)) > 0 {
		err = r.remove(ctx, id)
	}
	var command unit.Command
	if err == nil {
		command, err = r.prepare(ctx, in, definition)
	}
	if lasting, ok := errors.AsType[lastingError](err); ok && ctx.Err() == nil {
		err = r.clients.Start(ctx, l.client.Failed(definition, lasting))
	} else if err == nil {
		err = r.clients.Start(ctx, clientDefinition(definition, in.record.Get(), command))
	}
	if _, traced := r.clients.Observe(id); !traced {
		return errors.Join(err, r.Forget(id))
	}
	in.record.Change(func(rec *record) { rec.Starting = false })
	go r.host.Guard(id, func() { r.confirmStart(in) })
	return err
}

// begin stores the record of a start, in place of that of the last.
func (r *runner) begin(id string, rec record) (*instance, error) {
	if previous := r.get(id); previous != nil {
		previous.record.Close()
	}
	in := &instance{id, kind.NewRecord(r.host, r.dir, id, rec)}
	r.mu.Lock()
	r.instances[id] = in
	r.mu.Unlock()
	return in, in.record.Save()
}

// prepare makes all that the container needs, and returns the command that runs it.
func (r *runner) prepare(ctx context.Context, in *instance, definition kind.Definition) (unit.Command, error) {
	l, rec := definition.Launch.(launch), in.record.Get()
	var image engine.Image
	var steps errgroup.Group
	steps.Go(func() (err error) {
		image, err = r.ensureImage(ctx, rec.Engine, in.id, l)
		return err
	})
	steps.Go(func() error { return r.join(ctx, rec) })
	if err := steps.Wait(); err != nil {
		return unit.Command{}, err
	}
	run := l.run
	for _, mount := range run.Mounts {
		if _, err := os.Stat(mount.Source); errors.Is(err, fs.ErrNotExist) {
			// If this fails, the engine says that it is missing.
			_ = os.MkdirAll(mount.Source, 0o755)
		}
	}
	volumes, err := r.prepareVolumes(ctx, in, definition)
	if err != nil {
		return unit.Command{}, err
	}
	run.Mounts = slices.Concat(run.Mounts, volumes)
	if len(l.relays) > 0 {
		if rec.Subnet, err = rec.Engine.SubnetOf(ctx, rec.Network); err != nil {
			return unit.Command{}, err
		}
		run.Gateway = rec.Subnet.Gateway.String()
	}
	in.record.Set(func(stored *record) {
		stored.Health, stored.Relays, stored.Subnet = image.Health, l.relays, rec.Subnet
	})
	if err := errors.Join(in.record.Save(), r.updateRelays(), ctx.Err()); err != nil {
		return unit.Command{}, err
	}
	if rec.Engine.WritesPIDFiles() {
		run.PIDFile = r.pidFile(in.id)
	}
	return rec.Engine.Attached(run, r.envFile(in.id))
}

// clientDefinition runs the image's health check as a probe. The engine would run it seldom or, without systemd, never.
func clientDefinition(definition kind.Definition, rec record, command unit.Command) kind.Definition {
	l := definition.Launch.(launch)
	probe := l.probe
	if l.usesHealth {
		probe = rec.Health
	}
	if len(probe) > 0 {
		probe = rec.Engine.Exec(rec.Name, nil, probe...).Args
	}
	return l.client.Define(definition, command, probe, l.masks)
}

// Update implements kind.Runner.
func (r *runner) Update(ctx context.Context, definition kind.Definition) error {
	in := r.get(definition.ID)
	if in == nil {
		return nil
	}
	in.record.Set(func(rec *record) { rec.Grace = definition.Container.StopGrace })
	return errors.Join(in.record.Save(), r.clients.Update(ctx, clientDefinition(definition, in.record.Get(), unit.Command{})))
}
