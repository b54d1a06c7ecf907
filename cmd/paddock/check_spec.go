package main

import (
	"fmt"
	"os"
	"slices"

	"github.com/paddock-run/paddock/internal/core/checkout"
	"github.com/paddock-run/paddock/internal/core/version"
	"github.com/paddock-run/paddock/internal/file/report"
	"github.com/paddock-run/paddock/spec"
	"github.com/urfave/cli/v3"
)

func checkSpec(cmd *cli.Command) error {
	format, err := chosenFormat(cmd, "text", "json", "github", "sarif")
	if err != nil {
		return err
	}
	files, err := filesToCheck(cmd)
	if err != nil {
		return err
	}
	var all spec.Diagnostics
	var verdicts []string
	failed := false
	for _, file := range files {
		_, diagnostics := spec.Load(file, spec.Options{Policy: true, Hints: true, Siblings: checkout.SiblingsOf(file)})
		// Files in one folder share a policy, and so its mistakes.
		earlier := all
		for _, d := range diagnostics {
			if !slices.Contains(earlier, d) {
				all = append(all, d)
			}
		}
		switch {
		case diagnostics.HasErrors():
			failed = true
		case slices.ContainsFunc(diagnostics, isWarning) && cmd.Bool("strict"):
			failed, verdicts = true, append(verdicts, file+" has warnings, which fail under --strict.")
		default:
			verdicts = append(verdicts, file+" is valid.")
		}
	}
	err = printDiagnostics(format, all)
	if format == "text" || format == "github" {
		for _, verdict := range verdicts {
			fmt.Fprintln(os.Stderr, verdict)
		}
	}
	return failedIf(failed, err)
}

func isWarning(d spec.Diagnostic) bool { return d.Severity == spec.SeverityWarning }

func filesToCheck(cmd *cli.Command) ([]string, error) {
	if cmd.Args().Present() {
		return cmd.Args().Slice(), nil
	}
	location, err := locate(cmd)
	return []string{shortPath(location.File)}, err
}

func printDiagnostics(format string, diagnostics spec.Diagnostics) error {
	switch format {
	case "json":
		return report.JSON(os.Stdout, diagnostics)
	case "github":
		return report.GitHub(os.Stdout, diagnostics, report.SourceRoot())
	case "sarif":
		return report.SARIF(os.Stdout, diagnostics, report.SourceRoot(), version.Build().Version)
	}
	return report.Text(os.Stdout, diagnostics)
}
