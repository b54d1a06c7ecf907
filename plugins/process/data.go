//go:build unix

package process

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/paddock-run/paddock/internal/base/disk"
	"github.com/paddock-run/paddock/internal/base/failures"
	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/kind"
	"github.com/paddock-run/paddock/runtime/state"
	"github.com/paddock-run/paddock/spec"
)

// A dataHome is the folder that holds one process's data, and what paddock knows of it.
// It is found by where it lies, so a data directory can be moved or copied.
type dataHome string

// dataRecord lies beside the files. Losing it loses no data.
type dataRecord struct {
	Project spec.Location `json:"project"`
	// Epoch changes when the data is made anew.
	Epoch string `json:"epoch"`
	// Password is the one that the data was set up with, unless the server takes a new one at each start.
	Password string `json:"password,omitempty"`
}

func dataRoot(dataDir string) string { return filepath.Join(dataDir, "data") }

func homeOf(dataDir, project, id string) dataHome {
	return dataHome(filepath.Join(dataRoot(dataDir), project, kind.FileName(id)))
}

func (r *runner) home(id string) dataHome { return homeOf(r.host.Settings.DataDir, r.host.Project, id) }

// files is the process's DATA_DIR.
func (h dataHome) files() string      { return filepath.Join(string(h), "files") }
func (h dataHome) recordPath() string { return filepath.Join(string(h), "record.json") }

// unfinishedMark is there while the files are being filled. Only it ever lets them be thrown away.
func (h dataHome) unfinishedMark() string { return filepath.Join(string(h), "unfinished") }

// record is that of the data which the next start uses, or zero if there is none that can be read.
func (h dataHome) record() dataRecord {
	if h.hasStaged() {
		return h.staged().record()
	}
	stored, _ := state.Load[dataRecord](h.recordPath())
	return stored
}

// isNew reports whether the data is yet to be filled.
func (h dataHome) isNew() (bool, error) {
	if _, err := os.Stat(h.unfinishedMark()); !errors.Is(err, fs.ErrNotExist) {
		return err == nil, err
	}
	entries, err := os.ReadDir(h.files())
	if errors.Is(err, fs.ErrNotExist) {
		return true, nil
	}
	return err == nil && len(entries) == 0 && h.record().Epoch == "", err
}

// fill makes the data anew, whole or not at all. It is filled where it will stay, since
// what fills it may write that path down. Until it is done, the mark says that it is worthless.
func (h dataHome) fill(record dataRecord, work func() error) error {
	if err := state.Save(h.unfinishedMark(), struct{}{}); err != nil {
		return err
	}
	record.Epoch = kind.NewEpoch()
	if err := failures.Join(disk.RemoveAll(h.files()), os.Mkdir(h.files(), 0o700), state.Save(h.recordPath(), record)); err != nil {
		return err
	}
	if err := work(); err != nil {
		return failures.Join(err, disk.RemoveAll(h.files()))
	}
	if err := disk.Sync(h.files()); err != nil {
		return err
	}
	return os.Remove(h.unfinishedMark())
}

// Epoch implements kind.Stateful.
func (r *runner) Epoch(id string) kind.Epoch { return kind.Epoch{Emptied: r.home(id).record().Epoch} }

// ListData implements kind.DataKeeper.
func (Kind) ListData(dataDir string) (all []api.StoredData) {
	names, _ := fs.Glob(os.DirFS(dataRoot(dataDir)), "*/*")
	for _, name := range names {
		project, id := path.Split(name)
		home := dataHome(filepath.Join(dataRoot(dataDir), name))
		location := home.record().Project
		all = append(all, api.StoredData{
			ProjectID: path.Clean(project), Project: location.Path, Folder: location.Dir, ID: kind.IDOfFile(id), Path: string(home),
		})
	}
	return all
}

// MeasureData implements kind.DataKeeper.
func (Kind) MeasureData(_ string, data api.StoredData) (int64, []api.DataPart) {
	return disk.Usage(data.Path), nil
}

// DeleteData implements kind.DataKeeper. The engine has seen that its process does not run.
func (Kind) DeleteData(_ string, data api.StoredData) error {
	home := dataHome(data.Path)
	// Marked first, so that what an interrupted delete leaves is never taken for data.
	// An empty file will do, and can be made on a full disk.
	if err := os.WriteFile(home.unfinishedMark(), nil, 0o600); err != nil {
		return fmt.Errorf("cannot delete the data of %s: %w", data.ID, err)
	}
	if err := failures.Join(home.setupErrand().Finish(), home.copyErrand().Finish(), disk.RemoveAll(home.files())); err != nil {
		return fmt.Errorf("cannot delete the data of %s: %w", data.ID, err)
	}
	err := os.RemoveAll(data.Path)
	// The project's folder goes with its last data.
	_ = os.Remove(filepath.Dir(data.Path))
	return err
}
