package main

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/urfave/cli/v3"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/spec"
)

func namedFile(cmd *cli.Command) string {
	for _, level := range cmd.Lineage() {
		if file := level.String("file"); file != "" {
			return file
		}
	}
	return os.Getenv("PADDOCK_FILE")
}

func locate(cmd *cli.Command) (spec.Location, error) {
	location, err := spec.Locate(".", namedFile(cmd))
	if errors.Is(err, spec.ErrNotFound) && namedFile(cmd) == "" {
		return location, api.Usagef("%v; create one, or name one with --file", err)
	} else if err != nil {
		return location, api.Usagef("%v", err)
	}
	return location, nil
}

// shortPath is how a file is named in diagnostics.
func shortPath(path string) string {
	dir, _ := os.Getwd()
	dir, _ = filepath.EvalSymlinks(dir)
	if relative, err := filepath.Rel(dir, path); err == nil && len(relative) < len(path) {
		return relative
	}
	return path
}
