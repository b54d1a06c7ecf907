package main

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
)

type cell struct{ row, tool string }

// A table holds every sample, by row and tool.
type table struct {
	rows    []string
	samples map[cell][]float64
}

func (t *table) add(row, tool string, value float64) {
	if t.samples == nil {
		t.samples = map[cell][]float64{}
	}
	if !slices.Contains(t.rows, row) {
		t.rows = append(t.rows, row)
	}
	t.samples[cell{row, tool}] = append(t.samples[cell{row, tool}], value)
}

func (t *table) median(row, tool string) (float64, bool) {
	sorted := slices.Sorted(slices.Values(t.samples[cell{row, tool}]))
	if len(sorted) == 0 {
		return 0, false
	}
	return sorted[len(sorted)/2], true
}

// print gives each median with its ratio to the floor's or, where there is no floor, to paddock's.
func (t *table) print(to io.Writer, tools []tool) error {
	var text strings.Builder
	for _, tool := range tools {
		text.WriteString("\t" + tool.name)
	}
	for _, row := range t.rows {
		text.WriteString("\n" + row)
		baseName := floor.name
		if _, ok := t.median(row, baseName); !ok {
			baseName = paddock.name
		}
		base, _ := t.median(row, baseName)
		for _, tool := range tools {
			switch value, ok := t.median(row, tool.name); {
			case !ok:
				text.WriteString("\t-")
			case tool.name == baseName || base == 0:
				fmt.Fprintf(&text, "\t%.1f", value)
			default:
				fmt.Fprintf(&text, "\t%.1f (%.2fx)", value, value/base)
			}
		}
	}
	columns := tabwriter.NewWriter(to, 0, 0, 3, ' ', 0)
	if _, err := fmt.Fprintln(columns, text.String()); err != nil {
		return err
	}
	return columns.Flush()
}
