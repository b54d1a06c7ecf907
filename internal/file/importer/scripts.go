package importer

import (
	"fmt"
	"path/filepath"
)

// A Script is one entry of a package.json's scripts.
type Script struct {
	Name string `json:"name"`
	Text string `json:"text"`
	// Command runs it with the package's own package manager.
	Command string `json:"command"`
}

// Scripts returns those of the package.json in dir, in its order, or none if there is no such file.
func Scripts(dir string) ([]Script, error) {
	file := filepath.Join(dir, "package.json")
	if !isFile(file) {
		return nil, nil
	}
	text, err := readText(file)
	if err != nil {
		return nil, err
	}
	scripts, run, err := parsePackage(dir, text)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	var runnable []Script
	for _, s := range scripts {
		if s.text != "" {
			runnable = append(runnable, Script{Name: s.name, Text: s.text, Command: string(literal(run + shellQuote(s.name)))})
		}
	}
	return runnable, nil
}
