package webui

import (
	"fmt"
	"slices"
	"strings"

	"github.com/paddock-run/paddock/internal/ppd/paseo"
	"github.com/paddock-run/paddock/probes"
)

// PickWorkspace returns the one with this id, name or folder. With none wanted
// it returns the only one, or else a note on why the start page is shown.
func PickWorkspace(all []paseo.Workspace, wanted string) (picked *paseo.Workspace, note string, err error) {
	matches := slices.DeleteFunc(slices.Clone(all), func(w paseo.Workspace) bool {
		return wanted != "" && w.ID != wanted && w.Name != wanted && !probes.SameFile(w.Dir, wanted)
	})
	switch {
	case len(matches) == 1:
		return &matches[0], "", nil
	case wanted == "" && len(all) == 0:
		return nil, "the dev daemon has no workspace, so this is the start page; `ppd daemon up --workspace DIR` makes one", nil
	case wanted == "":
		return nil, fmt.Sprintf("the dev daemon has %d workspaces, so none is opened; give --workspace one of: %s", len(all), describe(all)), nil
	case len(matches) > 1:
		return nil, "", fmt.Errorf("several workspaces match %q; give --workspace the id of one: %s", wanted, describe(matches))
	}
	return nil, "", fmt.Errorf("no workspace matches %q (there are: %s); make one with `ppd daemon up --workspace DIR`", wanted, describe(all))
}

func describe(workspaces []paseo.Workspace) string {
	if len(workspaces) == 0 {
		return "none"
	}
	var names []string
	for _, w := range workspaces {
		names = append(names, fmt.Sprintf("%s (%s)", w.Name, w.ID))
	}
	return strings.Join(names, ", ")
}
