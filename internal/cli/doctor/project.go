package doctor

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/checkout"
	"github.com/paddock-run/paddock/internal/core/client"
	"github.com/paddock-run/paddock/internal/core/requires"
	"github.com/paddock-run/paddock/internal/core/resolve"
	"github.com/paddock-run/paddock/reconcile"
	"github.com/paddock-run/paddock/runtime/unit"
	"github.com/paddock-run/paddock/spec"
)

// InvalidFile reports a project whose file cannot be loaded.
func InvalidFile(diagnostics spec.Diagnostics) Check {
	first, _, _ := strings.Cut(diagnostics.Error(), "\n")
	return amiss(Failed, "file", first, "`paddock check --spec` lists every mistake")
}

// Project checks what would keep `up` from starting a project's resources.
func Project(ctx context.Context, observer *client.Client, request api.ApplyRequest) []Check {
	checks := []Check{passed("file", request.Location.File)}
	for _, finding := range requires.Check(ctx, scopeOf(request)) {
		if finding.Remedy == "" {
			checks = append(checks, passed(finding.Name, finding.Detail))
		} else {
			checks = append(checks, amiss(Failed, finding.Name, finding.Detail, finding.Remedy))
		}
	}
	changes, err := client.Call(ctx, observer, api.Diff, request)
	if err != nil {
		return append(checks, fromError(Failed, "plan", err))
	}
	for _, change := range changes {
		switch change.Action {
		case reconcile.Block:
			checks = append(checks, amiss(Failed, change.ID, change.Reason, "put that right, then run `paddock up`"))
		case reconcile.Start, reconcile.Restart:
			checks = append(checks, shellProgram(ctx, request, request.Spec.Resource(change.ID))...)
		}
	}
	return append(checks, extensions(ctx, observer, request)...)
}

// scopeOf leaves references to resources empty.
func scopeOf(request api.ApplyRequest) *resolve.Scope {
	return &resolve.Scope{
		Location: request.Location, Project: request.Spec, Caller: request.Caller, Remembered: map[string]string{},
		MainDir: func() string { return checkout.MainDir(request.Location.Dir) },
		Refer: func(*resolve.Scope, *spec.Resource, spec.Reference) (resolve.Value, error) {
			return resolve.Value{}, nil
		},
	}
}

// shellProgram asks the shell for the first word of a command, if that is a bare name.
func shellProgram(ctx context.Context, request api.ApplyRequest, resource *spec.Resource) []Check {
	// What says where to find its program is blocked without it.
	if resource.Process == nil || resource.Process.Find != nil {
		return nil
	}
	word := strings.TrimSpace(regexp.MustCompile(`^[\w.+-]+(\s|$)`).FindString(string(resource.Process.Command.Shell)))
	scope := scopeOf(request).From(resource.Source)
	environment, err := scope.Environment(resource.Process.Environment, nil)
	dir, dirErr := scope.Path(resource.Process.Repo, resource.Process.Dir)
	if word == "" || err != nil || dirErr != nil {
		return nil
	}
	var found strings.Builder
	lookUp := unit.Command{Args: []string{"/bin/sh", "-c", `command -v -- "$1"`, "sh", word}, Dir: dir, Env: environment.List()}
	if unit.Run(ctx, lookUp, &found) != nil {
		return []Check{amiss(Failed, resource.ID, fmt.Sprintf("%q is not on its PATH", word), "install it, or add its folder to `path`")}
	}
	return []Check{passed(resource.ID, "runs "+strings.TrimSpace(found.String()))}
}
