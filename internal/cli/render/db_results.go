//go:build unix

package render

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/paddock-run/paddock/internal/base/display"
	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/dbtools"
)

// Rows are held back to measure the columns, but only so many, so that memory stays flat.
const (
	heldRows  = dbtools.DefaultLimit
	heldBytes = 4 << 20
	// A wider cell pushes its own row out of line, rather than widening every row.
	widestColumn = 80
)

// notices writes what is said beside the results.
type notices struct{ remarks io.Writer }

func (n notices) Notice(notice dbtools.ServerMessage) {
	fmt.Fprintf(n.remarks, "%s: %s\n", strings.ToLower(notice.Severity), notice.Word(""))
}

// A Grid prints results as tables while they arrive.
type Grid struct {
	notices
	style Style
	out   *bufio.Writer

	// header is nil once it has been printed.
	header []string
	widths []int
	right  []bool
	held   [][]string
	bytes  int
}

// Grid writes rows to out, and counts and notices to remarks.
func (s Style) Grid(out, remarks io.Writer) *Grid {
	return &Grid{notices: notices{remarks}, style: s, out: bufio.NewWriter(out)}
}

// Begin implements dbtools.Sink.
func (g *Grid) Begin(columns []string) error {
	g.header, g.widths, g.right = nil, make([]int, len(columns)), make([]bool, len(columns))
	for _, name := range columns {
		g.header = append(g.header, g.style.paint(bold, display.Inert(name)))
	}
	return nil
}

// Row implements dbtools.Sink.
func (g *Grid) Row(cells []dbtools.Cell) error {
	row := make([]string, len(cells))
	for i, cell := range cells {
		switch {
		case cell.Null:
			row[i] = g.style.paint(faint, "NULL")
		case cell.Text == "NULL":
			row[i] = strconv.Quote(cell.Text)
		default:
			row[i] = display.Inert(cell.Text)
		}
		g.right[i] = cell.Numeric()
		g.bytes += len(row[i])
	}
	if g.held = append(g.held, row); len(g.held) < heldRows && g.bytes < heldBytes {
		return nil
	}
	return g.print()
}

func (g *Grid) print() error {
	if g.header != nil {
		g.held = slices.Insert(g.held, 0, g.header)
	}
	for _, row := range g.held {
		for i, cell := range row {
			g.widths[i] = max(g.widths[i], min(ansi.StringWidth(cell), widestColumn))
		}
	}
	for _, row := range g.held {
		for i, cell := range row {
			padding := strings.Repeat(" ", max(0, g.widths[i]-ansi.StringWidth(cell)))
			last := i == len(row)-1
			if g.right[i] {
				cell = padding + cell
			} else if !last {
				cell += padding
			}
			_, _ = g.out.WriteString(cell + either(last, "\n", "  "))
		}
	}
	g.header, g.held, g.bytes = nil, nil, 0
	return g.out.Flush()
}

// End implements dbtools.Sink.
func (g *Grid) End(outcome dbtools.Outcome) error {
	command := api.Value(outcome.Command)
	if len(g.widths) == 0 && command != "" {
		fmt.Fprintln(g.out, command)
	}
	if err := g.print(); err != nil || len(g.widths) == 0 {
		return err
	}
	summary := fmt.Sprint(outcome.Rows, either(outcome.Rows == 1, " row", " rows"))
	if outcome.Truncated {
		summary = "stopped at " + summary + "; there are more: raise --limit, or use --limit 0 for all"
	}
	if command != "" && !strings.HasPrefix(command, "SELECT") {
		summary = command + ", " + summary
	}
	_, err := fmt.Fprintf(g.remarks, "(%s)\n", summary)
	return err
}
