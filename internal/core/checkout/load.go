package checkout

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/paddock-run/paddock/internal/core/resolve"
	"github.com/paddock-run/paddock/spec"
)

// Load reads a project's file with its override file, as this checkout is to run it.
// Under `worktrees:` in a linked worktree, that differs from the text.
func Load(file string, stopGrace time.Duration) (*spec.Project, spec.Diagnostics) {
	options := spec.Options{Override: true, StopGrace: stopGrace, Siblings: SiblingsOf(file)}
	project, diagnostics := spec.Load(file, options)
	if project != nil && project.Worktrees == nil {
		return project, diagnostics
	}
	dir := spec.LocationOf(file).Dir
	here := Of(dir)
	if project != nil && here.IsAdrift() {
		// Taken for a main checkout, it would lose every guard.
		return nil, append(diagnostics, spec.Diagnostic{
			File: file, Line: 1, Column: 1, Severity: spec.SeverityError,
			Message: fmt.Sprintf("this worktree's git directory %s is missing; if the main checkout has moved, run `git worktree repair` there", here.GitDir),
		})
	}
	if here.IsMain() {
		return project, diagnostics
	}
	borrowed := here.borrowedOverride(filepath.Join(dir, filepath.Base(file)))
	if borrowed != "" {
		options.OverrideFrom = borrowed
		// A file that is not valid alone may be with it.
		if merged, found := spec.Load(file, options); project != nil || merged != nil && merged.Worktrees != nil {
			project, diagnostics = merged, found
		}
	}
	if project == nil || project.Worktrees == nil {
		return project, diagnostics
	}
	l := &linker{project: project, here: here, dir: dir}
	project.Linked = &spec.Linked{MainPorts: map[int]string{}}
	if borrowed != "" {
		project.Sources = append(project.Sources, borrowed)
		l.note("", filepath.Base(borrowed)+" is read from the main checkout")
	}
	for _, included := range project.Included {
		if included.Borrowed {
			l.note("", "it includes the main checkout's "+included.File)
		}
	}
	for _, resource := range project.Resources {
		l.adapt(resource)
	}
	return project, diagnostics
}

// borrowedOverride returns the main checkout's override file, for a file that has none here.
func (c Checkout) borrowedOverride(file string) string {
	if _, err := os.Lstat(spec.OverrideFile(file)); err == nil {
		return ""
	}
	main := c.Main()
	return c.Borrowed(main.Counterpart(spec.OverrideFile(c.Counterpart(file, main)), c))
}

// A linker adapts a project to a linked worktree.
type linker struct {
	project *spec.Project
	here    Checkout
	dir     string
}

func (l *linker) note(id, text string) {
	l.project.Linked.Notes = append(l.project.Linked.Notes, spec.Note{ID: id, Text: text})
}

func (l *linker) adapt(resource *spec.Resource) {
	p := resource.Process
	if p != nil {
		l.useMainsSibling(resource)
	}
	switch {
	case slices.Contains(l.project.Worktrees.Share, resource.ID):
		resource.StandIn = spec.StandInShared
	case p != nil && p.Command.IsZero():
		// What is run elsewhere is the same for every checkout.
	default:
		l.leasePorts(resource)
		if p != nil && p.Once || resource.Container != nil && resource.Container.Once {
			l.keepFromSharedData(resource)
		}
	}
}

// keepFromSharedData skips a job that needs or names shared data. One that merely
// inherits its address from the top of the file, as an install does, runs without it.
func (l *linker) keepFromSharedData(job *spec.Resource) {
	bare := *job
	var environment *spec.Environment
	if job.Process != nil {
		bare.Process = new(*job.Process)
		environment = &bare.Process.Environment
	} else {
		bare.Container = new(*job.Container)
		environment = &bare.Container.Environment
	}
	environment.Variables = slices.Clone(environment.Variables)
	var withheld []string
	for i, variable := range environment.Variables {
		if slices.Contains(l.project.TopEnvironment(job.Source).Variables, variable) && l.sharedData(nil, variable.Value.References()) != "" {
			environment.Variables[i], withheld = spec.Variable{Name: variable.Name, Unset: true}, append(withheld, variable.Name)
		}
	}
	if id := l.sharedData(l.project.WithNeeds(job.Needs), bare.References()); id != "" {
		job.StandIn, l.project.Linked.Skipped = spec.StandInSkipped, append(l.project.Linked.Skipped, job.ID)
		l.note(job.ID, fmt.Sprintf("is skipped, since it would work on the main checkout's %s; to run it there, use `paddock start %s`", id, job.ID))
	} else if len(withheld) > 0 {
		*job = bare
		l.note(job.ID, "runs without "+strings.Join(withheld, ", ")+", since it does not need the shared data")
	}
}

// leasePorts leaves the ports that the file fixes or prefers to the main checkout.
func (l *linker) leasePorts(resource *spec.Resource) {
	for i, port := range resource.Ports {
		if number := port.Fixed + port.Prefer; number != 0 {
			l.project.Linked.MainPorts[number] = resource.ID
		}
		if port.Fixed != 0 {
			l.note(resource.ID, fmt.Sprintf("port %d is the main checkout's, so it gets a leased one here", port.Fixed))
		}
		resource.Ports[i] = spec.Port{Name: port.Name}
	}
}

// sharedData returns the id of something shared with data that is among those reached or referred to, or "".
func (l *linker) sharedData(reached []string, references []spec.Reference) string {
	for _, reference := range references {
		reached = append(reached, reference.Resource)
	}
	for _, id := range l.project.Worktrees.Share {
		shared := l.project.Resource(id)
		hasData := shared.Postgres != nil || shared.Process != nil && shared.Process.Data || len(shared.Container.NamedVolumes()) > 0
		if hasData && slices.Contains(reached, id) {
			return id
		}
	}
	return ""
}

// useMainsSibling points a repo that lies outside this repository at the one beside the main checkout.
func (l *linker) useMainsSibling(resource *spec.Resource) {
	p := resource.Process
	if sibling := l.sibling(resource, p.Repo); sibling != p.Repo {
		l.note(resource.ID, fmt.Sprintf("its repo %s is the main checkout's, %s", p.Repo, sibling))
		p.Repo = sibling
	}
	// These may be shared with the project's own, which need no change.
	p.Environment.Files, p.Environment.Path = slices.Clone(p.Environment.Files), slices.Clone(p.Environment.Path)
	for i, file := range p.Environment.Files {
		p.Environment.Files[i].Repo = l.sibling(resource, file.Repo)
	}
	for i, entry := range p.Environment.Path {
		p.Environment.Path[i].Repo = l.sibling(resource, entry.Repo)
	}
}

func (l *linker) sibling(resource *spec.Resource, repo spec.Template) spec.Template {
	path := string(repo)
	if filepath.IsAbs(resource.Source) || strings.HasPrefix(path, "~") || strings.Contains(path, "${{") {
		return repo
	}
	if sibling := l.here.sibling(filepath.Join(l.dir, filepath.Dir(resource.Source)), path); sibling != path {
		return spec.Template(resolve.Literal(sibling))
	}
	return repo
}

// sibling returns a path from dir as it is, unless that leads out of a linked worktree.
func (c Checkout) sibling(dir, path string) string {
	if filepath.IsAbs(path) || c.IsMain() || c.Holds(filepath.Join(dir, path)) || c.Main().Root == "" {
		return path
	}
	return filepath.Join(c.Counterpart(dir, c.Main()), path)
}

// SiblingsOf is the spec.Siblings of the project whose file it names.
type SiblingsOf string

// Sibling implements spec.Siblings.
func (file SiblingsOf) Sibling(path string) string {
	dir := spec.LocationOf(string(file)).Dir
	return Of(dir).sibling(dir, path)
}
