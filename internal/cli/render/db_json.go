//go:build unix

package render

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"unicode"

	"github.com/paddock-run/paddock/internal/dbtools"
)

// JSONResults prints results as one JSON object while they arrive, and keeps it valid if they end in an error.
type JSONResults struct {
	notices
	out *bufio.Writer
	// several puts the results in a list, where otherwise the object is the one result.
	several bool

	results, rows int
	open          bool
}

// NewJSONResults writes the object to out, and notices to remarks.
func NewJSONResults(out, remarks io.Writer, several bool) *JSONResults {
	return &JSONResults{notices: notices{remarks}, out: bufio.NewWriter(out), several: several}
}

// write also escapes the control characters that JSON allows and terminals obey.
func (j *JSONResults) write(before string, value any) error {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	_, err := j.out.WriteString(before)
	for _, r := range string(bytes.TrimSpace(text.Bytes())) {
		if unicode.IsControl(r) {
			_, err = fmt.Fprintf(j.out, `\u%04x`, r)
		} else {
			_, err = j.out.WriteRune(r)
		}
	}
	return err
}

// Begin implements dbtools.Sink.
func (j *JSONResults) Begin(columns []string) error {
	if j.several {
		_, _ = j.out.WriteString(either(j.results == 0, `{"results":[`, ",\n"))
	}
	j.results, j.rows, j.open = j.results+1, 0, true
	if err := j.write(`{"columns":`, columns); err != nil {
		return err
	}
	_, err := j.out.WriteString(`,"rows":[`)
	return err
}

// Row implements dbtools.Sink.
func (j *JSONResults) Row(cells []dbtools.Cell) error {
	if j.rows++; cells == nil {
		cells = []dbtools.Cell{}
	}
	return j.write(either(j.rows == 1, "\n", ",\n"), cells)
}

// End implements dbtools.Sink.
func (j *JSONResults) End(outcome dbtools.Outcome) error {
	j.open = false
	err := j.write(fmt.Sprintf(`%s],"row_count":%d,"truncated":%t,"command":`, either(j.rows > 0, "\n", ""), outcome.Rows, outcome.Truncated), outcome.Command)
	if j.several {
		_, err = j.out.WriteString("}")
	}
	return err
}

// Close ends the object with the server's error, or null. A failure before any result that is not the server's prints nothing.
func (j *JSONResults) Close(failure error) error {
	message := dbtools.Explain(failure)
	if message == nil && failure != nil {
		if j.results == 0 {
			return nil
		}
		message = &dbtools.ServerMessage{Severity: "ERROR", Message: failure.Error()}
	}
	// The writer keeps its first error for Flush.
	if j.results == 0 && j.several {
		_, _ = j.out.WriteString(`{"results":[`)
	} else if j.results == 0 {
		_ = j.Begin([]string{})
	}
	if j.open {
		_ = j.End(dbtools.Outcome{Rows: j.rows})
	}
	_ = j.write(either(j.several, "]", "")+`,"error":`, message)
	_, _ = j.out.WriteString("}\n")
	return j.out.Flush()
}
