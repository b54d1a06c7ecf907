// Package board gathers all that the dashboard shows into one value, and tells when to look again.
package board

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/settings"
	"github.com/paddock-run/paddock/internal/engine/service"
	"github.com/paddock-run/paddock/internal/web/favicon"
	"github.com/paddock-run/paddock/reconcile"
	"github.com/paddock-run/paddock/spec"
)

const (
	// sampleEvery paces what no event announces: CPU, memory, a saved file, a cluster started by hand.
	sampleEvery = time.Second
	// leastPause keeps a storm of passes from becoming a storm of boards.
	leastPause = 50 * time.Millisecond
)

// A Board is every project at one moment.
type Board struct {
	Time     time.Time `json:"time"`
	Projects []Project `json:"projects"`
}

// A Project is one file, as it is now and as it runs.
type Project struct {
	api.Project
	File   string `json:"file"`
	Status string `json:"status"`
	// Revision changes when the file or its override does.
	Revision string `json:"revision"`
	Edited   bool   `json:"edited"`
	// Diagnostics are the file's. With an error among them, the rest is as last applied.
	Diagnostics  spec.Diagnostics `json:"diagnostics"`
	Warnings     []string         `json:"warnings"`
	Applications []*Application   `json:"applications"`
	Tasks        []api.Task       `json:"tasks"`
}

// An Application is a group of processes, or one resource at the top level.
type Application struct {
	ID   string `json:"id"`
	Name string `json:"name"`
	// Kind is "application", or the kind of its one resource.
	Kind        string     `json:"kind"`
	Description string     `json:"description"`
	Status      string     `json:"status"`
	Resources   []Resource `json:"resources"`
}

// A Resource adds what a port scan has found.
type Resource struct {
	api.Detail
	Listening []int `json:"listening"`
	// Icon changes with the service's favicon, and is empty for none.
	Icon string `json:"icon"`
}

// A Keeper makes boards. It does nothing while nobody follows.
type Keeper struct {
	Files *Files
	Icons *favicon.Store

	service *service.Service
	// mu lets followers share the scan.
	mu   sync.Mutex
	scan scan
}

// NewKeeper returns a Keeper for the projects of a service.
func NewKeeper(running *service.Service, config settings.Settings) *Keeper {
	return &Keeper{
		Files: &Files{stopGrace: config.StopGrace}, Icons: favicon.NewStore(config.ProjectDir),
		service: running, scan: scan{ttl: config.PortScanTTL, interval: config.PortScanInterval},
	}
}

// Follow emits a board now, after each change and at least once a second, until ctx ends.
func (k *Keeper) Follow(ctx context.Context, emit func(Board) error) error {
	for {
		changed, due := k.service.Changed(), time.After(sampleEvery)
		board, err := k.board(ctx)
		if err == nil {
			err = emit(board)
		}
		if err != nil {
			return err
		}
		time.Sleep(leastPause)
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-changed:
		case <-due:
		}
	}
}

func (k *Keeper) board(ctx context.Context) (Board, error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	var files []File
	var selections []api.Selection
	for _, location := range k.service.Locations(ctx) {
		file := k.Files.Read(location)
		files, selections = append(files, file), append(selections, api.Selection{Location: location, Spec: file.Spec})
	}
	overviews, err := k.service.Overviews(ctx, selections)
	board := Board{Time: time.Now(), Projects: []Project{}}
	k.scan.refresh(ctx, k.service, overviews)
	for i, overview := range overviews {
		board.Projects = append(board.Projects, k.project(selections[i].Location, files[i], overview))
	}
	return board, err
}

func (k *Keeper) project(location spec.Location, file File, overview api.Overview) Project {
	p := Project{
		Project: overview.Project, File: location.File, Revision: file.Revision, Edited: overview.Edited,
		Diagnostics: orEmpty(file.Diagnostics), Warnings: orEmpty(overview.Warnings), Applications: []*Application{}, Tasks: []api.Task{},
	}
	byName := map[string]*Application{}
	application := func(name string) *Application {
		if byName[name] == nil {
			byName[name] = &Application{ID: api.ApplicationID(p.ID, name), Name: name, Kind: "application", Resources: []Resource{}}
			p.Applications = append(p.Applications, byName[name])
		}
		return byName[name]
	}
	if file.Spec != nil {
		p.Tasks = append(p.Tasks, api.TasksOf(file.Spec.Tasks)...)
		for _, declared := range file.Spec.Applications {
			application(declared.Name).Description = declared.Description
		}
	}
	for _, detail := range overview.Resources {
		a := application(api.ApplicationOf(detail.ID))
		if a.Name == detail.ID {
			a.Kind, a.Description = detail.Kind, detail.Description
		}
		a.Resources = append(a.Resources, k.resource(p.Project, detail))
	}
	whole := api.Tally{}
	for _, a := range p.Applications {
		tally := api.Tally{}
		for _, resource := range a.Resources {
			tally.Add(resource.State, resource.Enabled)
			whole.Add(resource.State, resource.Enabled)
		}
		a.Status = tally.Status()
	}
	p.Status = whole.Status()
	return p
}

func (k *Keeper) resource(project api.Project, detail api.Detail) Resource {
	detail.Needs = orEmpty(detail.Needs)
	resource := Resource{Detail: detail, Listening: []int{}}
	if detail.StartedAt != nil {
		listeners := k.scan.listeners[owner{project.Path, detail.ID}]
		for _, listener := range listeners {
			resource.Listening = append(resource.Listening, int(listener.Port()))
		}
		slices.Sort(resource.Listening)
		resource.Listening = slices.Compact(resource.Listening)
		if detail.Page && detail.Command != "" && detail.State == reconcile.Ready && k.scan.at.After(*detail.StartedAt) {
			k.Icons.Visit(project.ID, detail.ID, *detail.StartedAt, listeners, api.Value(detail.Port))
		}
	}
	resource.Icon = k.Icons.Get(project.ID, detail.ID).Digest
	return resource
}

// orEmpty spares the page a null.
func orEmpty[List ~[]T, T any](list List) List { return append(List{}, list...) }
