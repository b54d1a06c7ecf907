//go:build unix

package engine

import (
	"cmp"
	"context"
	"encoding/json"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/paddock-run/paddock/internal/base/disk"
)

// deleteLimit allows for a volume of many files.
const deleteLimit = 5 * time.Minute

// HasVolume returns a SilentError if it cannot tell.
func (e Engine) HasVolume(ctx context.Context, name string) (bool, error) {
	names, err := e.output(ctx, "volume", "ls", "--quiet")
	if err != nil {
		return false, SilentError{e, err}
	}
	return slices.Contains(strings.Fields(names), name), nil
}

// RemoveVolume deletes one if it is there, and fails if a container uses it.
func (e Engine) RemoveVolume(ctx context.Context, name string) error {
	if exists, err := e.HasVolume(ctx, name); !exists {
		return err
	}
	if !e.IsPodman {
		// A copy that was cut short leaves these.
		_, _ = e.output(ctx, "rm", "--volumes", reader(name), writer(name))
	}
	_, err := e.outputWithin(ctx, deleteLimit, "volume", "rm", name)
	return err
}

// VolumeSize returns 0 if it cannot tell.
func (e Engine) VolumeSize(ctx context.Context, name string) int64 {
	if e.IsPodman {
		dir, _ := e.output(ctx, "volume", "inspect", "--format", "{{.Mountpoint}}", name)
		return disk.Usage(dir)
	}
	var volumes []struct{ Name, Size string }
	text, _ := e.output(ctx, "system", "df", "--verbose", "--format", "{{json .Volumes}}")
	_ = json.Unmarshal([]byte(text), &volumes)
	for _, volume := range volumes {
		if volume.Name == name {
			bytes, _ := humanize.ParseBytes(volume.Size)
			return int64(bytes)
		}
	}
	return 0
}

// docker reaches a volume's files only through a container. These two are made for a copy, and never started.
func reader(copied string) string { return copied + "-reader" }
func writer(copied string) string { return copied + "-writer" }

// CopyVolume fills a new volume with another's files, owners and modes. The image may be any that is here.
func (e Engine) CopyVolume(ctx context.Context, from, to, image string, progress io.Writer) error {
	if _, err := e.output(ctx, "volume", "create", to); err != nil {
		return err
	}
	if e.IsPodman {
		return e.pipe(ctx, []string{"volume", "export", from}, []string{"volume", "import", to, "-"}, progress)
	}
	const dir = "/paddock-volume"
	defer func() { _, _ = e.output(context.WithoutCancel(ctx), "rm", "--volumes", reader(to), writer(to)) }()
	for name, mount := range map[string]Mount{reader(to): {from, dir, true}, writer(to): {to, dir, false}} {
		if _, err := e.output(ctx, "create", "--name", name, "--network", "none", "--mount", mount.String(), "--", image, "none"); err != nil {
			return err
		}
	}
	// The archive has the folder itself, and so its owner too.
	return e.pipe(ctx, []string{"cp", reader(to) + ":" + dir, "-"}, []string{"cp", "-", writer(to) + ":/"}, progress)
}

// pipe passes the data through this process, so that both commands end when it does.
func (e Engine) pipe(ctx context.Context, first, second []string, progress io.Writer) error {
	source, sourceSaid, err := e.prepare(ctx, first...)
	if err != nil {
		return err
	}
	sink, sinkSaid, err := e.prepare(ctx, second...)
	if err != nil {
		return err
	}
	input, err := sink.StdinPipe()
	if err = cmp.Or(err, sink.Start()); err != nil {
		return err
	}
	source.Stdout = io.MultiWriter(input, progress)
	sourceErr := complaint(source.Run(), sourceSaid)
	_ = input.Close()
	return cmp.Or(complaint(sink.Wait(), sinkSaid), sourceErr)
}
