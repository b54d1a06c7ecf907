package main

import (
	"fmt"
	"strings"

	"github.com/urfave/cli/v3"
)

// commandGroups is the order of `paddock --help`. The library's own categories are sorted by
// title, which would not put the everyday commands first. A name that this build lacks is left out.
var commandGroups = []struct {
	title    string
	commands []string
}{
	{"Start and stop", []string{"up", "down", "start", "stop", "restart"}},
	{"See what runs", []string{"status", "logs", "diff", "tui", "open", "ports"}},
	{"Work in the stack", []string{"run", "exec", "env", "db", "attach", "lend", "mcp"}},
	{"Worktrees and hostnames", []string{"checkouts", "pull", "prune", "focus", "trust"}},
	{"Write, check and release a project", []string{"init", "schema", "check", "release", "ppd"}},
	{"Paddock itself", []string{"doctor", "update", "autostart", "serve", "completion", "version", "help"}},
}

// withGroupedHelp replaces the list of commands in the library's help.
func withGroupedHelp(root *cli.Command) *cli.Command {
	root.ExtraInfo = func() map[string]string { return map[string]string{"commands": groupedCommands(root)} }
	root.CustomRootCommandHelpTemplate = strings.Replace(cli.RootCommandHelpTemplate,
		`{{template "visibleCommandCategoryTemplate" .}}`, `{{ExtraInfo.commands}}`, 1)
	return root
}

func groupedCommands(root *cli.Command) string {
	var groups []string
	for _, group := range commandGroups {
		var rows strings.Builder
		for _, name := range group.commands {
			if cmd := root.Command(name); cmd != nil {
				fmt.Fprintf(&rows, "\n     %-10s  %s", strings.Join(cmd.Names(), ", "), cmd.Usage)
			}
		}
		if rows.Len() > 0 {
			groups = append(groups, "\n   "+group.title+":"+rows.String())
		}
	}
	return strings.Join(groups, "\n")
}
