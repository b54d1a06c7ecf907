// Package sqlconsole runs the SQL of the dashboard's console, and keeps as much of the answer as a page can show.
package sqlconsole

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/paddock-run/paddock/internal/dbtools"
)

// writesKept is how many writes can be asked about after their end.
const writesKept = 8

// A Request is one press of Run.
type Request struct {
	// Run is the page's own name for it, by which it can be cancelled and awaited.
	Run      string `json:"run"`
	Database string `json:"database"`
	SQL      string `json:"sql"`
	Writes   bool   `json:"writes"`
	// LinesAbove counts the editor's lines above a selection.
	LinesAbove uint16 `json:"lines_above"`
}

// A Reply holds what the statements gave, up to the one that failed.
type Reply struct {
	Results []Result `json:"results"`
	Notices []string `json:"notices"`
	// These count what did not fit. Every statement ran all the same.
	ResultsLeftOut int `json:"results_left_out"`
	NoticesLeftOut int `json:"notices_left_out"`
	// Error is the server's, and Position counts from 1 to the character that it blames. Problem is any other.
	Error      string           `json:"error,omitempty"`
	ErrorParts *dbtools.Wording `json:"error_parts,omitempty"`
	Position   *int             `json:"position,omitempty"`
	Remedy     string           `json:"remedy,omitempty"`
	Problem    string           `json:"problem,omitempty"`
	// Fate is what became of a write.
	Fate         Fate  `json:"fate,omitempty"`
	Milliseconds int64 `json:"milliseconds"`
}

// A Console knows the runs that are under way, and the last writes. Its zero value is ready.
type Console struct {
	mu   sync.Mutex
	runs []*run
}

type run struct {
	name   string
	cancel context.CancelFunc
	// reply is set once done is closed, which is when ended becomes true.
	done  chan struct{}
	ended bool
	reply Reply
}

// Run runs one statement read-only, or with Writes any number of them, in the cluster that open gives.
func (c *Console) Run(ctx context.Context, request Request, open func(context.Context) (dbtools.Cluster, error)) Reply {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	this := &run{name: request.Run, cancel: cancel, done: make(chan struct{})}
	c.mu.Lock()
	c.runs = append(c.runs, this)
	c.mu.Unlock()

	began, collected := time.Now(), newCollector()
	err := execute(ctx, request, open, collected)
	this.reply = collected.replyTo(request, err)
	this.reply.Milliseconds = time.Since(began).Milliseconds()

	c.mu.Lock()
	defer c.mu.Unlock()
	this.ended = true
	close(this.done)
	old := c.runs[:max(len(c.runs)-writesKept, 0)]
	c.runs = slices.DeleteFunc(slices.Clone(c.runs), func(r *run) bool { return r.ended && (r.reply.Fate == "" || slices.Contains(old, r)) })
	return this.reply
}

func execute(ctx context.Context, request Request, open func(context.Context) (dbtools.Cluster, error), sink dbtools.Sink) error {
	cluster, err := open(ctx)
	if err != nil {
		return err
	}
	database, err := cluster.ChooseDatabase(request.Database)
	if err != nil {
		return err
	}
	run := cluster.Query
	if request.Writes {
		run = cluster.Execute
	}
	return run(ctx, dbtools.Request{Database: database, SQL: request.SQL, Limit: dbtools.DefaultLimit}, sink)
}

func (c *collector) replyTo(request Request, err error) Reply {
	reply := c.Reply
	switch message := dbtools.Explain(err); {
	case message != nil:
		above, inEditor := strings.Repeat("\n", int(request.LinesAbove)), *message
		if message.Position != nil {
			inEditor.Position = new(*message.Position + len(above))
		}
		wording := describe(inEditor, above+request.SQL)
		reply.Error, reply.ErrorParts, reply.Position, reply.Remedy = wording.String(), &wording, message.Position, remedyFor(*message, request)
	case errors.Is(err, context.Canceled):
		reply.Problem = "cancelled before the SQL was sent"
	case err != nil:
		reply.Problem = err.Error()
	}
	if request.Writes {
		reply.Fate = c.fate(request.SQL, err)
	}
	return reply
}

func remedyFor(message dbtools.ServerMessage, request Request) string {
	const readOnly, denied, syntax, cancelled = "25006", "42501", "42601", "57014"
	switch {
	case message.Code == cancelled && strings.Contains(message.Message, "timeout"):
		return "For more time raise `PADDOCK_PG_STATEMENT_TIMEOUT_MS`, or use `paddock db psql`, which has no limit."
	case request.Writes:
	case message.Code == readOnly, message.Code == denied:
		return "This run could only read. Tick Allow writes to run it as the database's owner."
	case message.Code == syntax && strings.Contains(message.Message, "multiple commands"):
		return "A read-only run takes one statement. Select one, or tick Allow writes."
	}
	return ""
}

func (c *Console) find(name string) *run {
	c.mu.Lock()
	defer c.mu.Unlock()
	for _, r := range slices.Backward(c.runs) {
		if r.name == name {
			return r
		}
	}
	return nil
}

// Cancel asks the server to stop a run, whose own reply then tells how far it got.
func (c *Console) Cancel(name string) (found bool) {
	r := c.find(name)
	if r != nil {
		r.cancel()
	}
	return r != nil
}

// Await returns the reply to a write, once it has ended.
func (c *Console) Await(ctx context.Context, name string) Reply {
	if r := c.find(name); r != nil {
		select {
		case <-r.done:
			return r.reply
		case <-ctx.Done():
		}
	}
	reply := newCollector().Reply
	reply.Problem, reply.Fate = "this supervisor has no record of the run", Unknown
	return reply
}
