//go:build unix

package container

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/paddock-run/paddock/plugins/container/internal/engine"
	"github.com/paddock-run/paddock/runtime/logs"
	"github.com/paddock-run/paddock/runtime/unit"
)

func (r *runner) image(ctx context.Context, e engine.Engine, name string, maxAge time.Duration) (engine.Image, error) {
	return r.images.get(name, maxAge, func() (engine.Image, error) { return e.Image(context.WithoutCancel(ctx), name) })
}

// ensureImage pulls or builds an image that is not here.
func (r *runner) ensureImage(ctx context.Context, e engine.Engine, id string, l launch) (engine.Image, error) {
	name := l.run.Image
	if image, err := r.image(ctx, e, name, fresh); err == nil {
		return image, nil
	}
	verb, doing, command := "pull", "pulling "+name, e.Pull(name)
	if l.build != nil {
		verb, doing, command = "build", "building its image", e.Build(*l.build, name)
	}
	for _, arg := range l.run.Extra {
		if strings.HasPrefix(arg, "--platform=") {
			command.Args = slices.Insert(command.Args, 2, arg)
		}
	}
	r.host.Notify(id, doing)
	if err := r.runWithProgress(ctx, id, command, l.masks); err != nil {
		if _, silent := r.look(ctx, e, 0); silent != nil {
			return engine.Image{}, silent
		}
		return engine.Image{}, lastingError{fmt.Errorf("cannot %s its image: %w", verb, err)}
	}
	return r.image(ctx, e, name, 0)
}

// runWithProgress puts a command's output in the resource's log, and tells of a line now and then.
func (r *runner) runWithProgress(ctx context.Context, id string, command unit.Command, masks []string) error {
	const every = 2 * time.Second
	var mu sync.Mutex
	last, failure, toldAt := "", "", time.Now()
	log := r.host.Logs.Writer(r.host.Project, id, logs.Stderr, logs.WriterOptions{Masks: masks, OnLines: func(lines []byte) {
		mu.Lock()
		defer mu.Unlock()
		for line := range strings.Lines(string(lines)) {
			last = cmp.Or(strings.TrimSpace(line), last)
			// An engine may add a link or a hint after its error.
			if strings.HasPrefix(last, "Error") || strings.HasPrefix(last, "ERROR") {
				failure = last
			}
		}
		if time.Since(toldAt) > every {
			toldAt = time.Now()
			r.host.Notify(id, last)
		}
	}})
	errand := unit.Errand{Note: filepath.Join(r.dir, id+".image")}
	err := errand.Finish()
	if err == nil {
		err = errand.Run(ctx, command, log)
	}
	log.Close()
	if err != nil && last != "" {
		return fmt.Errorf("%s", strings.TrimPrefix(cmp.Or(failure, last), "Error: "))
	}
	return err
}
