//go:build unix

package main

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/checkout"
	"github.com/paddock-run/paddock/internal/core/client"
	"github.com/paddock-run/paddock/internal/core/settings"
	"github.com/paddock-run/paddock/internal/supervisor"
	"github.com/paddock-run/paddock/plugins/pipeline"
	"github.com/paddock-run/paddock/runtime/unit"
	"github.com/paddock-run/paddock/spec"
	"github.com/urfave/cli/v3"
)

// An invocation is one run of a command, with what most commands need.
type invocation struct {
	*cli.Command
	settings settings.Settings
	clients  []*client.Client
}

func action(run func(context.Context, *invocation) error) cli.ActionFunc {
	return func(ctx context.Context, cmd *cli.Command) error {
		config, err := settings.Load()
		if err != nil {
			return api.Usagef("%v", err)
		}
		in := &invocation{Command: cmd, settings: config}
		defer in.closeClients()
		return run(ctx, in)
	}
}

// supervisor returns a client that starts one if need be.
func (in *invocation) supervisor() *client.Client {
	in.clients = append(in.clients, client.Starting(in.settings, func(text string) { warn(text) }))
	return in.clients[len(in.clients)-1]
}

// observer returns a client that starts and writes nothing.
func (in *invocation) observer() *client.Client { return client.Looking(in.settings, supervisor.Look) }

func (in *invocation) closeClients() {
	for _, c := range in.clients {
		c.Close()
	}
}

func (in *invocation) load(location spec.Location) (*spec.Project, spec.Diagnostics) {
	return checkout.Load(shortPath(location.File), in.settings.StopGrace)
}

// identify gives a location the id of its project, which is not that of its path once it has moved.
func (in *invocation) identify(location spec.Location) spec.Location {
	return checkout.Identify(in.settings, location)
}

// selection reads the project's file, which must be valid.
func (in *invocation) selection() (api.Selection, error) {
	location, err := locate(in.Command)
	if err != nil {
		return api.Selection{}, err
	}
	selection := api.Selection{Location: in.identify(location), Names: in.Args().Slice(), Digest: in.digest(location)}
	if selection.Spec = in.appliedFile(selection); selection.Spec != nil {
		return selection, nil
	}
	var diagnostics spec.Diagnostics
	if selection.Spec, diagnostics = in.load(location); diagnostics.HasErrors() {
		return api.Selection{}, diagnostics
	} else if in.digest(location) != selection.Digest {
		selection.Digest = ""
	}
	return selection, nil
}

// stored finds the project without reading its file, which may be broken or gone.
func (in *invocation) stored() (api.Selection, error) {
	selection := api.Selection{Names: in.Args().Slice()}
	if path := in.String("project"); path != "" {
		selection.Location = in.identify(spec.LocationOf(path))
		if _, err := os.Stat(selection.Location.File); err != nil && !in.settings.HasProject(selection.Location.ID()) {
			return selection, api.Usagef("there is no project at %s; `paddock status --all` lists them", selection.Location.Path)
		}
		return selection, nil
	}
	var err error
	selection.Location, err = locate(in.Command)
	// A project whose file was deleted must not be mistaken for one in a folder above it.
	here := spec.LocationOf(cmp.Or(namedFile(in.Command), "."))
	for ; here.Dir != selection.Location.Dir; here = spec.LocationOf(filepath.Dir(here.Dir)) {
		if here := in.identify(here); in.settings.HasProject(here.ID()) {
			selection.Location = here
			return selection, nil
		}
		if namedFile(in.Command) != "" || here.Dir == filepath.Dir(here.Dir) {
			break
		}
	}
	if err == nil {
		selection.Location = in.identify(selection.Location)
	}
	return selection, err
}

// lenient is stored, with the file as well if it can be read.
func (in *invocation) lenient() (api.Selection, error) {
	selection, err := in.stored()
	if err != nil {
		return selection, err
	}
	var diagnostics spec.Diagnostics
	if selection.Spec, diagnostics = in.load(selection.Location); selection.Spec != nil {
		return selection, nil
	}
	if !in.settings.HasProject(selection.Location.ID()) {
		return selection, diagnostics
	}
	if _, err := os.Stat(selection.Location.File); err == nil {
		warn(shortPath(selection.Location.File) + " has errors, so this goes by what was last applied; see `paddock check --spec`")
	}
	return selection, nil
}

// printEither prints the value under --json, and else the text.
func (in *invocation) printEither(value any, text string) error {
	if in.Bool("json") {
		return printJSON(value)
	}
	return printText(text)
}

func callerEnvironment() map[string]string {
	// What this process is part of, a unit or a step, is not for it to pass on.
	markers := []string{unit.MarkerVariable, pipeline.StepVariable, pipeline.RunVariable}
	variables := map[string]string{}
	for _, entry := range os.Environ() {
		if name, value, ok := strings.Cut(entry, "="); ok && !slices.Contains(markers, name) {
			variables[name] = value
		}
	}
	return variables
}
