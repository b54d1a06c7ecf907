//go:build unix

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/client"
	"github.com/paddock-run/paddock/internal/desktop"
	"github.com/paddock-run/paddock/internal/web/ticket"
	"github.com/paddock-run/paddock/runtime/unit"
	"github.com/paddock-run/paddock/spec"
	"github.com/urfave/cli/v3"
)

func openCommand() *cli.Command {
	return &cli.Command{
		Name: "open", ArgsUsage: "[ID]",
		Usage: "open the dashboard in a browser",
		Description: examples(
			"paddock open", "every project, this one included",
			"paddock open backend", "the page of an application, a process or a cluster",
			"paddock open --print", "only print the address",
		),
		Flags:         []cli.Flag{fileFlag(), jsonFlag(), &cli.BoolFlag{Name: "print", Usage: "print the address and open nothing"}},
		ShellComplete: completeIDs,
		Action: action(func(ctx context.Context, in *invocation) error {
			if err := needArgs(in.Command, 0, 1); err != nil {
				return err
			}
			url, err := in.dashboardURL(ctx)
			switch {
			case err != nil:
				return err
			case in.Bool("json"):
				return printJSON(map[string]string{"url": url})
			case !in.Bool("print"):
				if err := desktop.Browse(url); err != nil {
					warn(fmt.Sprintf("cannot open a browser: %v; open the address yourself, or set BROWSER", err))
				}
			}
			return printText(url + "\n")
		}),
	}
}

// dashboardURL puts the project here, if there is one, on the dashboard.
func (in *invocation) dashboardURL(ctx context.Context) (string, error) {
	supervisor, path := in.supervisor(), "/"
	location, err := spec.Locate(".", namedFile(in.Command))
	if err == nil {
		request := api.ApplyRequest{Selection: api.Selection{Location: location}, Caller: callerEnvironment(), Inherit: unit.Inheritance()}
		var diagnostics spec.Diagnostics
		request.Spec, diagnostics = in.load(location)
		if in.Args().Present() {
			if request.Spec == nil {
				return "", diagnostics
			}
			ids, err := request.Spec.Select(in.Args().Slice())
			if err != nil {
				return "", api.Usagef("%v", err)
			}
			path = "/applications/" + api.ApplicationID(in.identify(location).ID(), append(ids, in.Args().First())[0])
		}
		_, err = client.Call(ctx, supervisor, api.Remember, request)
	} else if errors.Is(err, spec.ErrNotFound) && namedFile(in.Command) == "" && !in.Args().Present() {
		err = nil
	} else {
		err = api.Usagef("%v", err)
	}
	if err != nil {
		return "", err
	}
	url, err := client.Call(ctx, supervisor, api.Dashboard, struct{}{})
	if err == nil && ticket.IsNeeded() {
		token, _ := os.ReadFile(filepath.Join(in.settings.DataDir, "run", "token"))
		path += "#ticket=" + ticket.New(strings.TrimSpace(string(token)))
	}
	return url + path, err
}
