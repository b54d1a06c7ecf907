//go:build unix

package main

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/ppd/guard"
	"github.com/paddock-run/paddock/internal/ppd/paseo"
	"github.com/paddock-run/paddock/internal/ppd/scaffold"
)

func ppdCreateCommand() *cli.Command {
	return &cli.Command{
		Name: "create", ArgsUsage: "DIR",
		Usage: "write a new plugin, with its tests, dev daemon and pipelines",
		Description: examples(
			"ppd create my-plugin", "a workspace panel, a Command Center item and one RPC",
			"ppd create my-hook --template agent-hook", "a hook that adds a card to the timeline after a turn",
		),
		Flags: []cli.Flag{
			&cli.StringFlag{Name: "template", Value: "panel", Usage: "start from the `TEMPLATE` panel or agent-hook"},
			&cli.StringFlag{Name: "id", Usage: "give it this `ID`; by default the folder's name"},
			&cli.StringFlag{Name: "name", Usage: "show it to people as `NAME`; by default from the id"},
			&cli.BoolFlag{Name: "no-init", Usage: "use the versions of Paseo " + paseo.KnownVersion + ", and do not ask the installed Paseo"},
			&cli.StringFlag{Name: "devkit", Usage: "have npm get the test helpers from `SPEC`; by default they are written into the plugin"},
			paseoFlag(), jsonFlag(),
		},
		Action: action(func(ctx context.Context, in *invocation) error {
			switch err := needArgs(in.Command, 1, 1); {
			case err != nil:
				return err
			case in.Args().First() == "":
				return api.Usagef("DIR is empty; name a folder, or . for this one")
			case in.Bool("no-init") && in.IsSet("paseo"):
				return api.Usagef("--no-init runs no Paseo, so --paseo would have no effect; give one")
			}
			plugin, err := scaffold.Plugin{
				Dir: in.Args().First(), Template: in.String("template"), ID: in.String("id"), Name: in.String("name"), Devkit: in.String("devkit"),
			}.Resolve()
			if err != nil {
				return err
			}
			// A signal must not end it between two files.
			ctx, stop := untilInterrupted(ctx)
			defer stop()
			report := createReport{Dir: plugin.Dir, ID: plugin.ID, Template: plugin.Template}
			base, err := in.pluginBase(ctx, &report)
			if err != nil {
				return err
			}
			if report.Files, err = plugin.Create(base); err != nil {
				return err
			}
			return in.printEither(report, report.String())
		}),
	}
}

// pluginBase asks Paseo if it can, and notes in the report why it did not.
func (in *invocation) pluginBase(ctx context.Context, report *createReport) (scaffold.Base, error) {
	builtIn := func(why string) (scaffold.Base, error) {
		report.Base, report.BaseNote = "built-in", &why
		return scaffold.BuiltIn(), nil
	}
	if in.Bool("no-init") {
		return builtIn("--no-init")
	}
	env := guard.Env(callerEnvironment())
	bin, err := paseo.Find(env, in.String("paseo"))
	if errors.Is(err, paseo.ErrNotFound) {
		return builtIn("the Paseo CLI is not installed")
	} else if err != nil {
		return scaffold.Base{}, err
	}
	base, err := scaffold.FromInit(ctx, env, bin, report.ID)
	if ctx.Err() != nil {
		return base, exitStatus(130)
	} else if err != nil {
		return builtIn(err.Error())
	}
	report.Base = "paseo plugin init"
	return base, nil
}

// A createReport is what `ppd create --json` prints.
type createReport struct {
	Dir      string   `json:"dir"`
	ID       string   `json:"id"`
	Template string   `json:"template"`
	Base     string   `json:"base"`
	BaseNote *string  `json:"baseNote"`
	Files    []string `json:"files"`
}

func (r createReport) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "created %s (%s template) in %s\n  base: %s", r.ID, r.Template, shortPath(r.Dir), r.Base)
	if r.BaseNote != nil {
		fmt.Fprintf(&text, " (%s)", *r.BaseNote)
	}
	for _, file := range r.Files {
		if !strings.HasPrefix(file, ".devkit/lib/") {
			text.WriteString("\n  " + file)
		}
	}
	return text.String() + "\n\nnext, in that folder:\n  npm install\n  paddock check\n  paddock up\n"
}
