// Package report writes the diagnostics of checked files for people and for CI systems.
package report

import (
	"encoding/json"
	"io"

	"github.com/paddock-run/paddock/spec"
)

// Text writes diagnostics as a compiler does, and nothing when there are none.
func Text(w io.Writer, diagnostics spec.Diagnostics) error {
	if len(diagnostics) == 0 {
		return nil
	}
	_, err := io.WriteString(w, diagnostics.Error()+"\n")
	return err
}

// JSON writes {"diagnostics": [...]}.
func JSON(w io.Writer, diagnostics spec.Diagnostics) error {
	// Hints stand apart, so that a file with none of the others still has an empty list.
	var report struct {
		Diagnostics spec.Diagnostics `json:"diagnostics"`
		Hints       spec.Diagnostics `json:"hints,omitempty"`
	}
	report.Diagnostics = spec.Diagnostics{}
	for _, d := range diagnostics {
		if d.Severity == spec.SeverityHint {
			report.Hints = append(report.Hints, d)
		} else {
			report.Diagnostics = append(report.Diagnostics, d)
		}
	}
	return writeJSON(w, report)
}

type object = map[string]any

func writeJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}
