package install

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/paddock-run/paddock/internal/ppd/paseo"
	"github.com/paddock-run/paddock/runtime/watch"
)

// logsEvery paces the calls for logs, which Paseo's CLI cannot follow.
const logsEvery = 2 * time.Second

// Develop installs a plugin, reloads it when its files change, and prints its logs, until ctx or the daemon ends.
func Develop(ctx context.Context, cli paseo.CLI, live func() bool, source Source, out io.Writer) error {
	watcher, changes := watch.New(), make(chan string, 1)
	defer watcher.Close()
	changes <- ""
	if _, err := watcher.Globs(source.Dir, Watched, func(path string) {
		select {
		case changes <- path:
		default:
		}
	}); err != nil {
		return err
	}
	for seen := 0; live(); {
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(logsEvery):
		case path := <-changes:
			if path != "" {
				_, _ = fmt.Fprintln(out, path, "changed")
			}
			if result, err := Install(ctx, cli, source); err == nil {
				_, _ = fmt.Fprintln(out, result.Report())
			} else if ctx.Err() == nil {
				_, _ = fmt.Fprintf(out, "%s: %v\n", source.ID, err)
			}
		}
		if lines, _ := cli.Logs(ctx, source.ID, seen); len(lines) > 0 {
			seen = lines[len(lines)-1].Sequence
			_, _ = io.WriteString(out, paseo.FormatLogs(lines))
		}
	}
	return errors.New("the dev daemon has stopped; start it with `ppd daemon up`")
}
