package sqlconsole

import (
	"strings"

	"github.com/paddock-run/paddock/internal/dbtools"
)

const (
	valueBytes = 64 << 10
	replyBytes = 8 << 20
	// cellCost is charged on top of a value's text, so that a reply also holds a bounded number of cells.
	cellCost   = 64
	maxResults = 100
	maxNotices = 100
)

// A Result is what one statement gave.
type Result struct {
	Columns []Column `json:"columns"`
	// Rows hold the server's own text, so that no number passes through a double. Nil is NULL.
	Rows    [][]*string `json:"rows"`
	Command *string     `json:"command"`
	// Capped is set if there were more rows than the cap, and Overflowed if some did not fit in the reply.
	Capped     bool `json:"capped"`
	Overflowed bool `json:"overflowed"`
	// Clipped is set if a long value was cut.
	Clipped bool `json:"clipped"`
}

// A Column's name need not be unique. Its kind is empty if there are no rows.
type Column struct {
	Name string `json:"name"`
	Kind string `json:"kind"`
}

// A collector never fails, which would abort the statements.
type collector struct {
	Reply
	current Result
	// spent counts the bytes of all results, and spentBefore those before the current one.
	spent, spentBefore int
	// tags holds those of the statements that ended.
	tags map[string]bool
}

func newCollector() *collector {
	return &collector{Reply: Reply{Results: []Result{}, Notices: []string{}}, tags: map[string]bool{}}
}

func (c *collector) Begin(names []string) error {
	c.spentBefore = c.spent
	c.current = Result{Columns: make([]Column, len(names)), Rows: [][]*string{}}
	for i, name := range names {
		c.current.Columns[i].Name = name
	}
	return nil
}

func (c *collector) Row(cells []dbtools.Cell) error {
	// A large result leaves some room to each of those after it.
	if c.spent >= replyBytes && c.spent-c.spentBefore >= valueBytes {
		c.current.Overflowed = true
		return nil
	}
	row := make([]*string, len(cells))
	for i, cell := range cells {
		c.current.Columns[i].Kind = cell.Kind()
		c.current.Clipped = c.current.Clipped || len(cell.Text) > valueBytes
		c.spent += cellCost + min(len(cell.Text), valueBytes)
		if !cell.Null {
			row[i] = new(clip(cell.Text))
		}
	}
	c.current.Rows = append(c.current.Rows, row)
	return nil
}

func (c *collector) End(outcome dbtools.Outcome) error {
	c.current.Command, c.current.Capped = outcome.Command, outcome.Truncated
	if outcome.Command != nil {
		c.tags[*outcome.Command] = true
	}
	if len(c.Results) < maxResults {
		c.Results = append(c.Results, c.current)
	} else {
		c.ResultsLeftOut++
	}
	return nil
}

func (c *collector) Notice(message dbtools.ServerMessage) {
	if len(c.Notices) < maxNotices {
		c.Notices = append(c.Notices, describe(message, "").String())
	} else {
		c.NoticesLeftOut++
	}
}

func clip(text string) string {
	if len(text) <= valueBytes {
		return text
	}
	return strings.ToValidUTF8(text[:valueBytes], "") + "…"
}

// describe words an error or a notice as `paddock db` does.
func describe(message dbtools.ServerMessage, sql string) dbtools.Wording {
	for _, part := range []*string{&message.Message, message.Detail, message.Hint, message.Context} {
		if part != nil {
			*part = clip(*part)
		}
	}
	wording := message.Word(sql)
	wording.Headline = message.Severity + ": " + wording.Headline
	return wording
}
