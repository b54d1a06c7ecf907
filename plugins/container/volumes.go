//go:build unix

package container

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/kind"
	"github.com/paddock-run/paddock/plugins/container/internal/engine"
	"github.com/paddock-run/paddock/runtime/state"
	"github.com/paddock-run/paddock/spec"
)

// A volume is the record of one in the engine. It is stored before that is made, and removed
// after it. Of those that are in use under one name, the newest counts and the rest were replaced.
type volume struct {
	Project spec.Location `json:"project"`
	Engine  engine.Engine `json:"engine"`
	// Name is the file's. Users are the containers that have mounted it.
	Name  string      `json:"name"`
	Users []string    `json:"users"`
	State volumeState `json:"state"`
	Order int         `json:"order"`

	path string
}

type volumeState string

const (
	// A filling volume is being copied, and is worthless.
	filling volumeState = "filling"
	// A staged one is a whole copy, which the next start takes.
	staged volumeState = "staged"
	inUse  volumeState = "in use"
)

func volumeRoot(dataDir string) string { return filepath.Join(dataDir, "volumes") }

// inEngine is its name there. That has a random part, so it is never a stranger's.
func (v volume) inEngine() string { return strings.TrimSuffix(filepath.Base(v.path), ".json") }

func (v volume) save() error { return state.Save(v.path, v) }

func (v volume) delete(ctx context.Context) error {
	if err := v.Engine.RemoveVolume(ctx, v.inEngine()); err != nil {
		return fmt.Errorf("cannot delete the volume %s: %w; if that engine is gone for good, remove %s", v.inEngine(), err, v.path)
	}
	err := os.Remove(v.path)
	// The project's folder goes with its last volume.
	_ = os.Remove(filepath.Dir(v.path))
	return err
}

// volumesIn returns those whose records match a pattern, oldest first.
func volumesIn(dir, pattern string) (all []volume) {
	names, _ := fs.Glob(os.DirFS(dir), pattern)
	for _, name := range names {
		if v, err := state.Load[volume](filepath.Join(dir, name)); err == nil && len(v.Users) > 0 {
			v.path = filepath.Join(dir, name)
			all = append(all, v)
		}
	}
	slices.SortFunc(all, func(a, b volume) int { return cmp.Compare(a.Order, b.Order) })
	return all
}

func (r *runner) volumeDir() string {
	return filepath.Join(volumeRoot(r.host.Settings.DataDir), r.host.Project)
}

func (r *runner) volumes() []volume { return volumesIn(r.volumeDir(), "*.json") }

// newest returns the last volume of a name that is in one of these states.
func newest(all []volume, name string, states ...volumeState) (volume, bool) {
	for _, v := range slices.Backward(all) {
		if v.Name == name && slices.Contains(states, v.State) {
			return v, true
		}
	}
	return volume{}, false
}

func (r *runner) newVolume(e engine.Engine, definition kind.Definition, name string, initial volumeState) volume {
	v := volume{Project: definition.Launch.(launch).project, Engine: e, Name: name, Users: []string{definition.ID}, State: initial}
	v.path = filepath.Join(r.volumeDir(), r.host.Project+"-"+name+"-"+kind.NewEpoch()[:6]+".json")
	for _, other := range r.volumes() {
		v.Order = other.Order + 1
	}
	return v
}

// prepareVolumes returns the mounts of a container's named volumes. The engine makes those that it lacks.
func (r *runner) prepareVolumes(ctx context.Context, in *instance, definition kind.Definition) (mounts []engine.Mount, err error) {
	e, declared := in.record.Get().Engine, definition.Container.NamedVolumes()
	if len(declared) == 0 {
		return nil, nil
	}
	done, err := r.volumeTurn.take(ctx)
	if err != nil {
		return nil, err
	}
	defer done()
	if err := r.fillFromMain(ctx, e, definition); err != nil {
		return nil, err
	}
	for _, mount := range declared {
		v, err := r.takeVolume(e, definition, mount.Name)
		if err != nil {
			return nil, err
		}
		mounts = append(mounts, engine.Mount{Source: v.inEngine(), Target: mount.Target, ReadOnly: mount.ReadOnly})
		in.record.Set(func(rec *record) { rec.Volumes = append(slices.Clip(rec.Volumes), v.inEngine()) })
	}
	return mounts, nil
}

// takeVolume swaps in a staged copy by one write of its record.
func (r *runner) takeVolume(e engine.Engine, definition kind.Definition, name string) (volume, error) {
	all, project := r.volumes(), definition.Launch.(launch).project
	v, found := newest(all, name, staged, inUse)
	if !found {
		v = r.newVolume(e, definition, name, staged)
	}
	if v.State == inUse && v.Project == project && slices.Contains(v.Users, definition.ID) {
		return v, nil
	}
	if _, replaces := newest(all, name, inUse); replaces && v.State == staged {
		r.host.Notify(definition.ID, kind.Pulled+"; what it had is kept until `paddock prune --data`")
	}
	if !slices.Contains(v.Users, definition.ID) {
		v.Users = append(v.Users, definition.ID)
	}
	v.State, v.Project = inUse, project
	return v, v.save()
}

// Epoch implements kind.Stateful.
func (r *runner) Epoch(id string) (epoch kind.Epoch) {
	all := r.volumes()
	var names []string
	for _, v := range all {
		if current, _ := newest(all, v.Name, staged, inUse); current.path == v.path && slices.Contains(v.Users, id) {
			names = append(names, strings.TrimPrefix(v.inEngine(), r.host.Project+"-"))
		}
	}
	slices.Sort(names)
	return kind.Epoch{Emptied: strings.Join(names, " ")}
}

// ListData implements kind.DataKeeper. An item's path is that of its record.
func (Kind) ListData(dataDir string) (items []api.StoredData) {
	projects, _ := os.ReadDir(volumeRoot(dataDir))
	for _, project := range projects {
		all := volumesIn(filepath.Join(volumeRoot(dataDir), project.Name()), "*.json")
		for _, v := range all {
			current, _ := newest(all, v.Name, inUse)
			items = append(items, api.StoredData{
				ProjectID: project.Name(), Project: v.Project.Path, Folder: v.Project.Dir, ID: v.Users[len(v.Users)-1], Path: v.path,
				Replaced: v.State == inUse && v.path != current.path,
			})
		}
	}
	return items
}

func volumeOf(data api.StoredData) (volume, error) {
	v, err := state.Load[volume](data.Path)
	v.path = data.Path
	return v, err
}

// MeasureData implements kind.DataKeeper.
func (Kind) MeasureData(_ string, data api.StoredData) (int64, []api.DataPart) {
	v, err := volumeOf(data)
	if err != nil {
		return 0, nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Second)
	defer cancel()
	bytes := v.Engine.VolumeSize(ctx, v.inEngine())
	return bytes, []api.DataPart{{Name: v.Engine.Name() + " volume " + v.inEngine(), Bytes: bytes}}
}

// DeleteData implements kind.DataKeeper.
func (Kind) DeleteData(_ string, data api.StoredData) error {
	v, err := volumeOf(data)
	if err != nil {
		return err
	}
	return v.delete(context.Background())
}
