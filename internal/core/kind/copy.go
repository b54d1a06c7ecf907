//go:build unix

package kind

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/paddock-run/paddock/internal/base/disk"
	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/resolve"
	"github.com/paddock-run/paddock/spec"
)

// A Source is a resource as the main checkout has it. Nothing of it is ever changed.
type Source struct {
	Resource *spec.Resource
	Scope    *resolve.Scope
	// Runner is the main checkout's, of the resource's kind.
	Runner Runner
}

// A Copier is a Runner that can fill a worktree's data from the main checkout's.
// Its Start does so when the data is new and the definition says to.
type Copier interface {
	// HasNewData reports whether a resource keeps data, and that is yet to be filled.
	HasNewData(definition Definition) bool
	// MeasureSource returns how much a copy would take, or else why none can be made.
	MeasureSource(definition Definition) (bytes int64, err error)
	// Stage makes a copy beside the data. The resource's next start swaps it in, and keeps the old.
	Stage(ctx context.Context, definition Definition) error
	// Unstage deletes such a copy, if there is one.
	Unstage(definition Definition) error
}

// ErrSourceChanged is for a copy of files whose server has started meanwhile.
var ErrSourceChanged = errors.New("the main checkout's server started while its files were copied")

// Copy runs work, which fills dir with about this many bytes. It checks for room
// first, tells of the progress, and leaves nothing there unless work succeeds.
func (h Host) Copy(id, dir string, bytes int64, work func() error) error {
	const tries, spare = 3, 32 << 20
	size := humanize.IBytes(uint64(bytes))
	if err := disk.RemoveAll(dir); err != nil {
		return err
	}
	if free, err := disk.Free(filepath.Dir(dir)); err == nil && free < bytes+spare {
		return fmt.Errorf("a copy of the main checkout's data takes %s, and only %s is free; make room, or write `worktrees: {data: empty}`", size, humanize.IBytes(uint64(free)))
	}
	h.Notify(id, "copying the main checkout's data, "+size)
	done := make(chan struct{})
	defer close(done)
	go h.tellProgress(id, dir, bytes, done)

	err := ErrSourceChanged
	for try := 0; try < tries && errors.Is(err, ErrSourceChanged); try++ {
		if err = work(); err != nil {
			_ = disk.RemoveAll(dir)
		}
	}
	if err != nil {
		return fmt.Errorf("cannot copy the main checkout's data: %w", err)
	}
	return nil
}

func (h Host) tellProgress(id, dir string, bytes int64, done <-chan struct{}) {
	const every = 2 * time.Second
	for {
		select {
		case <-done:
			return
		case <-time.After(every):
			h.Notify(id, fmt.Sprintf("copied %d%%", min(100*disk.Usage(dir)/max(bytes, 1), 99)))
		}
	}
}

const replacedPrefix = "replaced-"

// Pulled is the usual reason for SetAside.
const Pulled = "now has the data that was pulled"

// SetAside keeps data that a copy replaces, in its resource's home, until `prune --data`.
func (h Host) SetAside(id, data, home, why string) error {
	err := os.Rename(data, filepath.Join(home, replacedPrefix+time.Now().Format("20060102-150405.000")))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err == nil {
		h.Notify(id, why+"; what it had is kept until `paddock prune --data`")
	}
	return err
}

// IsSetAside reports whether an item is one of ReplacedIn, and so no kind's.
func IsSetAside(item api.StoredData) bool {
	return item.Replaced && strings.HasPrefix(filepath.Base(item.Path), replacedPrefix) && filepath.Ext(item.Path) != ".json"
}

// ReplacedIn returns an item for each thing that was set aside in this one.
func ReplacedIn(item api.StoredData) (all []api.StoredData) {
	names, _ := fs.Glob(os.DirFS(item.Path), replacedPrefix+"*")
	for _, name := range names {
		replaced := item
		replaced.Path, replaced.Replaced = filepath.Join(item.Path, name), true
		all = append(all, replaced)
	}
	return all
}
