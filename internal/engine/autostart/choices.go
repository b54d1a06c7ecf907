package autostart

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"
	"github.com/paddock-run/paddock/internal/base/verbatim"
	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/checkout"
	"github.com/paddock-run/paddock/internal/core/settings"
	"github.com/paddock-run/paddock/runtime/state"
	"github.com/paddock-run/paddock/spec"
)

// A choice is what comes up of one project. It lies with the project's other state, and is pruned with it.
type choice struct {
	Location spec.Location `json:"location"`
	// Whole stands for all that the file enables at the time.
	Whole bool `json:"whole,omitempty"`
	// IDs are applications and resources.
	IDs         []string     `json:"ids,omitempty"`
	Environment verbatim.Map `json:"environment"`
}

func choiceFile(config settings.Settings, projectID string) string {
	return filepath.Join(config.ProjectDir(projectID), "autostart.json")
}

// choices returns those that can be read, and what is wrong with the others.
func choices(config settings.Settings) (all []choice, problems []error) {
	projects, _ := os.ReadDir(config.ProjectDir(""))
	for _, project := range slices.DeleteFunc(projects, func(entry fs.DirEntry) bool { return !entry.IsDir() }) {
		c, err := state.Load[choice](choiceFile(config, project.Name()))
		if errors.Is(err, state.ErrCorrupt) {
			problems = append(problems, api.WithRemedy(err, "", "run `paddock autostart add` in that project again"))
		} else if err != nil {
			problems = append(problems, err)
		} else if c.Location.Path != "" {
			all = append(all, c)
		}
	}
	return all, problems
}

// Add chooses the named parts of a project that the supervisor knows, or with no names
// the whole of it, and keeps a shell's variables for it.
func Add(config settings.Settings, selection api.Selection, shell map[string]string) error {
	return change(config, selection.Location, func(c *choice) error {
		for _, name := range selection.Names {
			ids, err := selection.Spec.Select([]string{name})
			if err != nil {
				return api.Usagef("%v", err)
			}
			if !slices.ContainsFunc(selection.Spec.Applications, func(a spec.Application) bool { return a.Name == name }) {
				name = ids[0]
			}
			if !slices.Contains(c.IDs, name) {
				c.IDs = append(c.IDs, name)
			}
		}
		c.Whole, c.Environment = c.Whole || len(selection.Names) == 0, lasting(shell)
		return nil
	})
}

// Remove takes the named parts out of the choice, or with no names the project.
func Remove(config settings.Settings, selection api.Selection) error {
	return change(config, selection.Location, func(c *choice) error {
		if len(selection.Names) == 0 {
			*c = choice{}
		}
		for _, name := range selection.Names {
			switch meant := c.named(name); {
			case len(meant) == 1:
				c.IDs = slices.DeleteFunc(c.IDs, func(id string) bool { return id == meant[0] })
			case len(meant) > 1:
				return api.Usagef("%q could be %s; name one in full", name, strings.Join(meant, " or "))
			case c.Whole:
				return api.Usagef("the whole project starts at login, not %q by name; run `paddock autostart remove`, then add the parts that you want", name)
			default:
				return api.Usagef("%q is not chosen to start at login; `paddock autostart` lists what is", name)
			}
		}
		return nil
	})
}

// named returns the chosen ids that a name may stand for. The file is not asked, since they may have left it.
func (c choice) named(name string) []string {
	if slices.Contains(c.IDs, name) {
		return []string{name}
	}
	return slices.DeleteFunc(slices.Clone(c.IDs), func(id string) bool { return path.Base(id) != name })
}

func change(config settings.Settings, location spec.Location, edit func(*choice) error) error {
	if err := config.MakeDataDir(); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(config.DataDir, "run", "autostart.lock"))
	if err := lock.Lock(); err != nil {
		return fmt.Errorf("cannot lock the choice of projects: %w", err)
	}
	defer func() { _ = lock.Unlock() }()
	file := choiceFile(config, location.ID())
	c, err := state.Load[choice](file)
	if errors.Is(err, state.ErrCorrupt) {
		state.Quarantine(file, err, false)
	} else if errors.Is(err, state.ErrNewer) {
		return api.Refusef("%v", err)
	} else if err != nil {
		return err
	}
	if err := edit(&c); err != nil {
		return err
	}
	c.Location = location
	if !c.Whole && len(c.IDs) == 0 {
		return removeFile(file)
	}
	return state.Save(file, c)
}

// selections reads the file as it is now. It returns what can be applied, and what is wrong with the rest.
func (c choice) selections(config settings.Settings) (all []api.Selection, problems []error) {
	checkouts, _ := checkout.Open(config)
	now, isGone := checkouts.Whereabouts(c.Location)
	where := now.Path
	if isGone {
		gone := fmt.Errorf("the chosen project %s is gone", where)
		return nil, []error{api.WithRemedy(gone, "", "`paddock prune` drops it")}
	}
	location := spec.LocationOf(where)
	file, diagnostics := checkout.Load(location.File, config.StopGrace)
	if diagnostics.HasErrors() {
		invalid := fmt.Errorf("the chosen project %s cannot start, since its file is missing or has errors", where)
		return nil, []error{api.WithRemedy(invalid, "", "run `paddock check --spec` there")}
	}
	if c.Whole {
		all = append(all, api.Selection{Location: location, Spec: file})
	}
	var names []string
	for _, id := range c.IDs {
		if _, err := file.Select([]string{id}); err != nil {
			gone := fmt.Errorf("the chosen %q of %s is no longer there to start", id, where)
			problems = append(problems, api.WithRemedy(gone, "", "run `paddock autostart remove "+id+"` there"))
		} else {
			names = append(names, id)
		}
	}
	if len(names) > 0 {
		all = append(all, api.Selection{Location: location, Spec: file, Names: names})
	}
	return all, problems
}
