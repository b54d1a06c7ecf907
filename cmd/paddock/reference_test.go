package main

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/urfave/cli/v3"

	"github.com/paddock-run/paddock/internal/base/display"
)

var update = flag.Bool("update", false, "rewrite docs/cli.md")

func TestTheCommandReferenceIsCurrent(t *testing.T) {
	const path = "../../docs/cli.md"
	var page strings.Builder
	page.WriteString("# Every command and flag\n\n[Commands](commands.md) explains them. This page is generated:\n`go test ./cmd/paddock -run CommandReference -update`.\n")
	for _, cmd := range rootCommand().Commands {
		writeReference(&page, "paddock", cmd)
	}
	if *update {
		must(t, os.WriteFile(path, []byte(page.String()), 0o644))
	}
	if stored, _ := os.ReadFile(path); string(stored) != page.String() {
		t.Fatal("docs/cli.md is stale; run this test with -update")
	}
}

func writeReference(page *strings.Builder, parent string, cmd *cli.Command) {
	name := parent + " " + cmd.Name
	if cmd.Hidden {
		return
	}
	fmt.Fprintf(page, "\n## %s\n\n    %s\n      %s\n", name, strings.TrimSpace(name+" "+cmd.ArgsUsage), cmd.Usage)
	var flags [][]string
	for _, f := range cmd.VisibleFlags() {
		flags = append(flags, strings.SplitN("    "+f.String(), "\t", 2))
	}
	if len(flags) > 0 {
		page.WriteString("\n")
		display.Table(page, flags)
	}
	for _, sub := range cmd.Commands {
		writeReference(page, name, sub)
	}
}
