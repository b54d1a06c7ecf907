package main

import (
	"context"
	"os"
	"path/filepath"

	"github.com/paddock-run/paddock/internal/base/disk"
	"github.com/paddock-run/paddock/internal/base/failures"
	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/kind"
	"github.com/paddock-run/paddock/internal/core/resolve"
	"github.com/paddock-run/paddock/internal/supervisor/kinds"
	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/reconcile"
	"github.com/paddock-run/paddock/runtime/state"
	"github.com/paddock-run/paddock/spec"
)

// notebookKind is a whole kind, known to nothing else: a folder that holds a page of text.
// A world with notebookSwitch has it.
type notebookKind struct{}

const notebookSwitch = "TEST_NOTEBOOKS"

func init() {
	if os.Getenv(notebookSwitch) != "" {
		kinds.All.Add(notebookKind{})
	}
}

func key(resource *spec.Resource, name string) spec.Template {
	text, _ := resource.Keys[name].(string)
	return spec.Template(text)
}

func (notebookKind) Section() spec.Section {
	return spec.Section{
		Key: "notebooks", Kind: "notebook", References: map[string]spec.Safety{"dir": spec.Plain},
		Schema: `{text: *"blank" | #Text, folder?: #Text, panics?: "define" | "start" | "observe" | "later", port?: #Port}`,
	}
}

func (notebookKind) Minimal(*spec.Resource) string { return "{}" }

func (notebookKind) Fields(resource *spec.Resource) []kind.Field {
	return []kind.Field{
		kind.Update("text", kind.Template(key(resource, "text"))),
		kind.Restart("folder", kind.Path(key(resource, "folder"))),
		kind.Restart("panics", kind.Template(key(resource, "panics"))),
	}
}

func (notebookKind) Traits(*spec.Resource) kind.Traits   { return kind.Traits{} }
func (notebookKind) Outline(*spec.Resource) kind.Outline { return kind.Outline{} }
func (notebookKind) Isolate(resource *spec.Resource)     { delete(resource.Keys, "folder") }

func (notebookKind) Endpoints(*spec.Resource) []kind.Endpoint {
	return []kind.Endpoint{{Scheme: "https", Host: "localhost", Page: true}}
}

func (notebookKind) ListData(dataDir string) (all []api.StoredData) {
	owners, _ := filepath.Glob(filepath.Join(dataDir, "notebooks", "*", "*", "owner.json"))
	for _, path := range owners {
		owner, _ := state.Load[spec.Location](path)
		all = append(all, api.StoredData{ProjectID: owner.ID(), Project: owner.Path, Folder: owner.Dir, ID: filepath.Base(filepath.Dir(path)), Path: filepath.Dir(path)})
	}
	return all
}

func (notebookKind) MeasureData(_ string, data api.StoredData) (int64, []api.DataPart) {
	return disk.Usage(data.Path), nil
}
func (notebookKind) DeleteData(_ string, data api.StoredData) error { return os.RemoveAll(data.Path) }

type notebookRecord struct {
	kind.Life
	Ports  map[string]int
	Panics string
}

type notebook struct{ *kind.Record[notebookRecord] }

func (n *notebook) Observe() reconcile.Observed {
	rec := n.Get()
	if rec.Panics == "observe" {
		panic("while observing")
	}
	got := rec.Observed()
	got.State, got.Live, got.Ports = reconcile.Ready, true, rec.Ports
	return got
}

type notebookLaunch struct {
	owner     spec.Location
	dir, text string
}

type notebookRunner struct {
	kind.Instances[*notebook]
	host kind.Host
	dir  string
}

func (notebookKind) Open(host kind.Host) (kind.Runner, error) {
	r := &notebookRunner{host: host, dir: filepath.Join(host.Dir, "notebooks")}
	return r, kind.Adopt(host, r.dir, func(id string, rec notebookRecord) error {
		r.Put(id, &notebook{kind.NewRecord(host, r.dir, id, rec)})
		return nil
	})
}

func (r *notebookRunner) folder(scope *resolve.Scope, resource *spec.Resource) (string, error) {
	if folder := key(resource, "folder"); folder != "" {
		return scope.Path(folder)
	}
	return filepath.Join(r.host.Settings.DataDir, "notebooks", r.host.Project, resource.ID), nil
}

func (r *notebookRunner) Define(scope *resolve.Scope, resource *spec.Resource) (kind.Definition, error) {
	if key(resource, "panics") == "define" {
		panic("while defining")
	}
	fields, fieldsErr := kind.ResolveFields(notebookKind{}, scope, resource)
	ports, portsErr := scope.Ports(resource)
	dir, dirErr := r.folder(scope, resource)
	text, _ := scope.Expand(key(resource, "text"))
	definition := kind.Definition{Resource: resource, Fields: fields.List(), Binds: ports, Launch: notebookLaunch{scope.Location, dir, text.Text}}
	return definition, failures.Join(fieldsErr, portsErr, dirErr)
}

func (r *notebookRunner) Refer(scope *resolve.Scope, resource *spec.Resource, _ spec.Reference) (resolve.Value, error) {
	dir, err := r.folder(scope, resource)
	return resolve.Value{Text: dir}, err
}

func (*notebookRunner) Environment(scope *resolve.Scope, _ *spec.Resource) (resolve.Environment, string, error) {
	environment, err := scope.Environment(scope.Project.Environment, nil)
	return environment, "", err
}

func (r *notebookRunner) Start(_ context.Context, definition kind.Definition) error {
	l, panics := definition.Launch.(notebookLaunch), string(key(definition.Resource, "panics"))
	if panics == "start" {
		panic("while starting")
	}
	n := &notebook{kind.NewRecord(r.host, r.dir, definition.ID, notebookRecord{kind.NewLife(definition), definition.Binds, panics})}
	r.Put(definition.ID, n)
	if panics == "later" {
		go r.host.Guard(definition.ID, func() { panic("in a goroutine") })
	}
	return failures.Join(n.Save(), state.Save(filepath.Join(l.dir, "owner.json"), l.owner), os.WriteFile(filepath.Join(l.dir, "page"), []byte(l.text), 0o600))
}

func (r *notebookRunner) Update(ctx context.Context, definition kind.Definition) error {
	return r.Start(ctx, definition)
}

func (r *notebookRunner) Forget(id string) error {
	if n := r.Get(id); n != nil {
		r.Delete(id)
		return n.Remove()
	}
	return nil
}

func (r *notebookRunner) Stop(_ context.Context, id string) error      { return r.Forget(id) }
func (*notebookRunner) Obstacle(kind.Definition) error                 { return nil }
func (*notebookRunner) Members(string, *probes.Table) []probes.Process { return nil }
func (*notebookRunner) Close()                                         {}
