//go:build unix

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"strings"
	"time"

	"github.com/urfave/cli/v3"

	"github.com/paddock-run/paddock/internal/base/display"
	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/ppd/daemon"
	"github.com/paddock-run/paddock/internal/ppd/paseo"
	"github.com/paddock-run/paddock/internal/ppd/webui"
	"github.com/paddock-run/paddock/runtime/leases"
)

func ppdWebCommand() *cli.Command {
	var steps []webStep
	stepFlag := func(name, usage string, parse func(string) (webStep, error)) cli.Flag {
		return &cli.GenericFlag{Name: name, Usage: usage, HideDefault: true, Value: &stepValue{&steps, parse}}
	}
	return &cli.Command{
		Name: "web", Usage: "drive the dev daemon's web UI in Chrome; exits 1 if a plugin's client fails",
		Description: examples(
			`ppd web --command "Open Hello panel" --click Greet --shot out/hello.png`, "steps run in the order given",
			"ppd web --viewport 390x844 --headed", "try the phone layout by hand",
		),
		Flags: []cli.Flag{
			daemonNameFlag(), jsonFlag(),
			&cli.StringFlag{Name: "workspace", TakesFile: true, Usage: "open the `WORKSPACE` with this id, name or folder; by default the only one"},
			&cli.StringFlag{Name: "path", Usage: "open the app's `ROUTE`, and not a workspace"},
			stepFlag("command", "step: run the Command Center's item `TITLE`", stepWith((*webui.Page).Command)),
			stepFlag("click", "step: click what has the accessible `LABEL`", stepWith((*webui.Page).Click)),
			stepFlag("fill", "step: replace the text of a field, as `LABEL=TEXT`", fillStep),
			stepFlag("wait-text", "step: wait until the page shows `TEXT`", stepWith((*webui.Page).WaitText)),
			&cli.Uint32Flag{Name: "wait", Value: 1500, Usage: "let the page settle for `MS` milliseconds after the last step"},
			&cli.DurationFlag{Name: "timeout", HideDefault: true, Usage: "give up each wait after `DURATION`, such as 5s"},
			&cli.StringFlag{Name: "shot", TakesFile: true, Usage: "save a screenshot as the PNG `FILE`"},
			&cli.BoolFlag{Name: "full-page", Usage: "take in the whole page, and not only the viewport"},
			&cli.StringFlag{Name: "viewport", Value: "1400x900", Usage: "make the page `WxH`; under 768 wide it is a phone's"},
			&cli.BoolFlag{Name: "headed", Usage: "show the window and, with no --shot, leave it open"},
		},
		Action: action(func(ctx context.Context, in *invocation) error {
			ctx, stop := untilInterrupted(ctx)
			defer stop()
			err := in.driveWeb(ctx, steps)
			if _, reported := errors.AsType[exitStatus](err); err != nil && !reported && ctx.Err() != nil {
				return exitStatus(130)
			}
			return err
		}),
	}
}

type webStep func(*webui.Page) error

// A stepValue adds to a list that several flags share, which keeps their order.
type stepValue struct {
	steps *[]webStep
	parse func(string) (webStep, error)
}

func (v *stepValue) String() string { return "" }
func (v *stepValue) Get() any       { return v }

func (v *stepValue) Set(text string) error {
	step, err := v.parse(text)
	*v.steps = append(*v.steps, step)
	return err
}

func stepWith(do func(*webui.Page, string) error) func(string) (webStep, error) {
	return func(text string) (webStep, error) {
		if strings.TrimSpace(text) == "" {
			return nil, errors.New("give it the text to look for")
		}
		return func(page *webui.Page) error { return do(page, text) }, nil
	}
}

func fillStep(text string) (webStep, error) {
	match := regexp.MustCompile(`(?s)^((?:\\.|[^\\=])+)=(.*)$`).FindStringSubmatch(text)
	if match == nil {
		return nil, errors.New(`write LABEL=TEXT, with \= for a = in the label`)
	}
	label := strings.NewReplacer(`\=`, "=", `\\`, `\`).Replace(match[1])
	return stepWith(func(page *webui.Page, label string) error { return page.Fill(label, match[2]) })(label)
}

// A webReport is what `ppd web --json` prints.
type webReport struct {
	URL        string           `json:"url"`
	Workspace  *paseo.Workspace `json:"workspace"`
	Screenshot *string          `json:"screenshot"`
	Text       string           `json:"text"`
	webui.Problems
	Error *string `json:"error"`
}

func (in *invocation) driveWeb(ctx context.Context, steps []webStep) error {
	record, options, err := in.webOptions(ctx)
	if err != nil {
		return err
	}
	report := webReport{URL: record.URL}
	open, err := in.webOpening(ctx, record, &report)
	if err != nil {
		return err
	}
	page, err := webui.Launch(ctx, options)
	if err != nil {
		return err
	}
	defer page.Close()
	for _, step := range append([]webStep{open}, steps...) {
		if err = step(page); err != nil {
			break
		}
	}
	if err == nil {
		page.Settle(time.Duration(in.Uint32("wait")) * time.Millisecond)
	}
	if ctx.Err() != nil {
		return ctx.Err()
	}
	// After a failed step, the page and its log are what explains it.
	err = cmp.Or(err, in.recordPage(page, &report))
	if err == nil && options.Headed && !in.IsSet("shot") {
		in.tell("browser open; close it, or press Ctrl-C")
		page.AwaitClose()
	}
	report.Problems = page.Problems()
	if err != nil {
		report.Error = new(err.Error())
	}
	return failedIf(len(report.PluginErrors) > 0, cmp.Or(in.printEither(report, display.Foreign(report.String())), err))
}

func (in *invocation) webOptions(ctx context.Context) (record daemon.Record, options webui.Options, err error) {
	// When the app fails to reach the daemon that serves it, it tries the real one's port.
	options = webui.Options{Headed: in.Bool("headed"), Timeout: in.Duration("timeout"), BarredPort: leases.PaseoPort}
	options.Viewport, err = webui.ParseViewport(in.String("viewport"))
	switch err = cmp.Or(needArgs(in.Command, 0, 0), err); {
	case err != nil:
		return record, options, err
	case in.IsSet("timeout") && options.Timeout <= 0:
		return record, options, api.Usagef("--timeout must be above zero, such as 5s")
	case in.IsSet("path") && in.IsSet("workspace"):
		return record, options, api.Usagef("--path and --workspace both say what to open; give one")
	}
	switch record, err = in.runningDaemon(); {
	case err != nil:
		return record, options, err
	case !record.Answers(ctx):
		return record, options, fmt.Errorf("the dev daemon does not answer at %s; its output is in %s", record.URL, record.Output())
	case !record.ServesWebUI(ctx):
		return record, options, errors.New("this dev daemon serves no web UI; run `ppd daemon down`, then " + webui.HowToGetBuild)
	}
	options.URL = record.URL
	options.Browser, err = webui.FindBrowser()
	return record, options, err
}

// webOpening returns the first step. It asks the daemon beforehand, so that a wrong --workspace starts no browser.
func (in *invocation) webOpening(ctx context.Context, record daemon.Record, report *webReport) (webStep, error) {
	visit := func(page *webui.Page) error { return page.Visit(in.String("path")) }
	if in.IsSet("path") {
		return visit, nil
	}
	target := daemons().CLI(record)
	all, err := target.Workspaces(ctx)
	if err != nil {
		return nil, err
	}
	workspace, note, err := webui.PickWorkspace(all, in.String("workspace"))
	if err != nil {
		return nil, err
	} else if workspace == nil {
		in.tell(note)
		return visit, nil
	}
	serverID, err := target.ServerID(ctx)
	return func(page *webui.Page) error {
		if err := page.OpenWorkspace(serverID, workspace.ID); err != nil {
			return err
		}
		report.Workspace = workspace
		in.tell(fmt.Sprintf("opened workspace %s (%s)", workspace.Name, workspace.ID))
		return nil
	}, err
}

func (in *invocation) recordPage(page *webui.Page, report *webReport) (err error) {
	if report.Text, err = page.Text(); err != nil || !in.IsSet("shot") {
		return err
	}
	if err := page.Shot(in.String("shot"), in.Bool("full-page")); err != nil {
		return err
	}
	report.Screenshot = new(in.String("shot"))
	in.tell("screenshot: " + in.String("shot"))
	return nil
}

// tell prints a line of progress, which stays out of the JSON.
func (in *invocation) tell(line string) {
	out := os.Stdout
	if in.Bool("json") {
		out = os.Stderr
	}
	fmt.Fprintln(out, display.Foreign(line))
}
