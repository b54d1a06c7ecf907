//go:build unix

package main

import (
	"context"
	"os"
	"strings"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/client"
	"github.com/paddock-run/paddock/internal/dbtools"
	"github.com/paddock-run/paddock/internal/engine/data"
	"github.com/paddock-run/paddock/internal/supervisor/kinds"
	"github.com/urfave/cli/v3"
)

func dbDiscoverCommand() *cli.Command {
	return &cli.Command{
		Name: "discover", Usage: "find the running and stopped clusters of this machine, with YAML to paste",
		Description: examples("paddock db discover", "works outside a project too, and connects to nothing"),
		Flags:       []cli.Flag{fileFlag(), jsonFlag()},
		Action: action(func(ctx context.Context, in *invocation) error {
			if err := needArgs(in.Command, 0, 0); err != nil {
				return err
			}
			search := dbtools.Search{Places: dbtools.InstallerPlaces, PaddockDir: in.settings.DataDir}
			search.Home, _ = os.UserHomeDir()
			search.Stored = data.Keeper{Kinds: kinds.All, DataDir: in.settings.DataDir}.All()
			if _, err := locate(in.Command); err != nil && namedFile(in.Command) != "" {
				return err
			} else if err == nil && in.addDeclared(ctx, &search) != nil {
				warn("cannot tell which clusters the file declares, so some may be offered again; see `paddock diff`")
			}
			found, err := dbtools.Discover(search)
			if err != nil {
				return err
			}
			return printList(in, "clusters", found, style().Discovered)
		}),
	}
}

func (in *invocation) addDeclared(ctx context.Context, search *dbtools.Search) error {
	selection, err := in.selection()
	if err != nil {
		return err
	}
	for _, resource := range selection.Spec.Resources {
		name, _, _ := strings.Cut(resource.ID, "/")
		search.Taken = append(search.Taken, name)
	}
	search.Declared, err = client.Call(ctx, in.observer(), api.Clusters, api.EnvRequest{Selection: selection, Caller: callerEnvironment()})
	return err
}
