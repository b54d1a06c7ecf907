package main

import (
	"regexp"
	"testing"
)

func TestEveryVisibleCommandIsInOneGroupOfTheHelp(t *testing.T) {
	help := newWorld(t, "").run("--help").stdout
	contains(t, help, "COMMANDS:\n   Start and stop:\n     up  ")
	// The library adds these two.
	names := []string{"help", "completion"}
	for _, cmd := range rootCommand().VisibleCommands() {
		names = append(names, cmd.Name)
	}
	for _, name := range names {
		if rows := regexp.MustCompile(`(?m)^     `+name+`(,|  )`).FindAllString(help, -1); len(rows) != 1 {
			t.Errorf("%s is listed %d times; put it in one of commandGroups", name, len(rows))
		}
	}
}
