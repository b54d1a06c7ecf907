//go:build unix

package container

import (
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

// ensureImage pulls or builds an image that is not here.
func (r *runner) ensureImage(ctx context.Context, e engine.Engine, id string, l launch) (engine.Image, error) {
	name := l.run.Image
	inspect := func() (engine.Image, error) { return e.Image(context.WithoutCancel(ctx), name) }
	if image, err := r.images.get(name, fresh, inspect); err == nil {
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
	return r.images.get(name, 0, inspect)
}

// runWithProgress puts a command's output in the resource's log, and tells of a line now and then.
func (r *runner) runWithProgress(ctx context.Context, id string, command unit.Command, masks []string) error {
	const every = 2 * time.Second
	var mu sync.Mutex
	last, toldAt := "", time.Now()
	log := r.host.Logs.Writer(r.host.Project, id, logs.Stderr, logs.WriterOptions{Masks: masks, OnLines: func(lines []byte) {
		mu.Lock()
		defer mu.Unlock()
		if text := strings.TrimSpace(string(lines)); text != "" {
			last = text[strings.LastIndexByte(text, '\n')+1:]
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
		return fmt.Errorf("%s", strings.TrimPrefix(last, "Error: "))
	}
	return err
}
