//go:build unix

package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/paddock-run/paddock/internal/base/display"
	"github.com/paddock-run/paddock/internal/cli/console"
	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/client"
	"github.com/paddock-run/paddock/internal/core/redact"
	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/spec"
	"github.com/urfave/cli/v3"
)

func runCommand() *cli.Command {
	return &cli.Command{
		Name: "run", ArgsUsage: "[TASK [-- ARG...]]",
		Usage: "run a task on this terminal, with what it needs in the live stack",
		Description: examples(
			"paddock run", "list the tasks",
			"paddock run console", "start what it needs, and run it",
			"paddock run test -- -k login", "pass arguments on",
		),
		Flags: []cli.Flag{&cli.BoolFlag{Name: "yes", Aliases: []string{"y"}, Usage: "do not ask before a public task"}, fileFlag(), jsonFlag()},
		ShellComplete: completeWith(func(project *spec.Project) (names []string) {
			for _, task := range project.Tasks {
				names = append(names, task.Name)
			}
			return names
		}),
		Action: action(func(ctx context.Context, in *invocation) error {
			request, err := in.applyRequest(api.ModeUp)
			if err != nil {
				return err
			} else if in.NArg() == 0 {
				return in.listTasks(request.Spec.Tasks)
			}
			task, err := request.Spec.Task(in.Args().First())
			if err != nil {
				return api.Usagef("%v; `paddock run` lists them", err)
			}
			return in.runTask(ctx, request, task, in.Args().Tail())
		}),
	}
}

func (in *invocation) listTasks(tasks []spec.Task) error {
	listed, rows := api.TasksOf(tasks), [][]string{}
	for i, task := range listed {
		rows = append(rows, []string{task.Name, display.Inert(cmp.Or(task.Description, redact.Command(tasks[i].Run)))})
	}
	if len(rows) == 0 && !in.Bool("json") {
		fmt.Fprintln(os.Stderr, "The file has no `tasks`.")
	}
	var text strings.Builder
	display.Table(&text, rows)
	return in.printEither(map[string]any{"tasks": listed}, text.String())
}

func (in *invocation) runTask(ctx context.Context, request api.ApplyRequest, task spec.Task, args []string) error {
	if task.Public {
		if err := in.confirm(fmt.Sprintf("run the public task %q", task.Name)); err != nil {
			return err
		}
	}
	terminal := in.console()
	request.Names, request.Mode = task.Needs, api.ModeNeed
	if len(task.Needs) > 0 {
		if err := failedIf(terminal.BringUp(ctx, request)); err != nil {
			return err
		}
	}
	// This process is about to become the task.
	asked := api.EnvRequest{Selection: request.Selection, Caller: request.Caller, Wake: true, User: probes.Self()}
	done := console.WaitingFor(wakeOrEnvFiles)
	step, err := client.Call(ctx, terminal.Client, api.ResolveStep, api.StepRequest{EnvRequest: asked, Step: task.Step})
	done()
	if err != nil {
		return err
	}
	in.closeClients()
	if task.Run.Shell != "" && len(args) > 0 {
		script, err := takingArguments(step.Args[2])
		if err != nil {
			return err
		}
		step.Args = []string{"/bin/sh", "-c", script, task.Name}
	}
	return become(slices.Concat(step.Args, args), api.Environment{All: step.Env, Dir: step.Dir})
}
