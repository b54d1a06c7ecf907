// Package scaffold writes a new Paseo plugin.
package scaffold

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/paddock-run/paddock/internal/ppd/fakeagent"
	"github.com/paddock-run/paddock/internal/ppd/manifest"
)

// longestName is npm's limit on the name of a package, which the id also is.
const longestName = 214

// A Plugin is one that is yet to be written.
type Plugin struct {
	Dir, Template, ID, Name string
	// Devkit is where npm gets the test helpers. If it is "", they are written into the plugin.
	Devkit string
}

// Resolve fills in what was left out, and refuses a plugin that Create could not write.
func (p Plugin) Resolve() (_ Plugin, err error) {
	if p.Dir, err = filepath.Abs(p.Dir); err != nil {
		return p, err
	}
	p.ID = cmp.Or(p.ID, filepath.Base(p.Dir))
	p.Name = strings.TrimSpace(cmp.Or(p.Name, strings.ToUpper(p.ID[:1])+strings.ReplaceAll(p.ID[1:], "-", " ")))
	switch template, known := templates[p.Template]; {
	case !known:
		return p, fmt.Errorf("there is no template %q; choose %s", p.Template, strings.Join(slices.Sorted(maps.Keys(templates)), " or "))
	case len(p.ID) > longestName || utf8.RuneCountInString(p.Name) > longestName:
		return p, fmt.Errorf("an id or a name has at most %d characters; give a shorter --id or --name", longestName)
	case !manifest.IsID(p.ID):
		return p, fmt.Errorf("%q cannot be a plugin's id; give --id a lower-case letter, then such letters, digits and dashes", p.ID)
	case template.fakeAgent && p.ID == fakeagent.ID:
		return p, fmt.Errorf("%q is the id of the agent that runs beside this plugin; give another --id", p.ID)
	case p.Name == "" || !utf8.ValidString(p.Name) || strings.ContainsFunc(p.Name, unicode.IsControl):
		return p, fmt.Errorf("%q cannot be a plugin's name; give --name one line of text", p.Name)
	}
	return p, vacant(p.Dir)
}

// vacant allows a folder that is missing, empty, or an empty repository.
func vacant(dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return fmt.Errorf("cannot create a plugin there: %w; name a new or empty folder", err)
	}
	for _, entry := range entries {
		if entry.Name() != ".git" && entry.Name() != ".DS_Store" {
			return fmt.Errorf("%s is not empty, as it holds %q; name a new or empty folder", dir, entry.Name())
		}
	}
	return nil
}

// Create writes a resolved plugin, all of it or nothing, and returns the names of its files.
func (p Plugin) Create(base Base) ([]string, error) {
	files, err := p.files(base)
	if err != nil {
		return nil, err
	}
	names := slices.Sorted(maps.Keys(files))
	var made creations
	for _, name := range names {
		if err := made.file(filepath.Join(p.Dir, name), files[name]); err != nil {
			made.undo()
			return nil, fmt.Errorf("cannot create the plugin, so none of it is left: %w", err)
		}
	}
	return names, nil
}

// creations are the paths that did not exist before, in the order of their making.
type creations []string

func (c *creations) folder(path string) error {
	if _, err := os.Stat(path); err == nil {
		return nil
	}
	if err := c.folder(filepath.Dir(path)); err != nil {
		return err
	}
	if err := os.Mkdir(path, 0o777); err != nil {
		return err
	}
	*c = append(*c, path)
	return nil
}

func (c *creations) file(path string, content []byte) error {
	if err := c.folder(filepath.Dir(path)); err != nil {
		return err
	}
	mode := os.FileMode(0o666)
	if strings.HasPrefix(string(content), "#!") {
		// Otherwise npm would change the mode of a committed file.
		mode = 0o777
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	*c = append(*c, path)
	_, err = file.Write(content)
	return errors.Join(err, file.Close())
}

func (c *creations) undo() {
	for _, path := range slices.Backward(*c) {
		_ = os.Remove(path)
	}
}
