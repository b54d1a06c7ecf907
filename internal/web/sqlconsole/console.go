// Package sqlconsole runs the SQL of the dashboard's console, and keeps as much of the answer as a page can show.
package sqlconsole

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/paddock-run/paddock/internal/dbtools"
)

// A Request is one press of Run.
type Request struct {
	// Run is the page's own name for it, by which it can be cancelled.
	Run      string `json:"run"`
	Database string `json:"database"`
	SQL      string `json:"sql"`
	Writes   bool   `json:"writes"`
}

// A Reply holds what the statements gave, up to the one that failed.
type Reply struct {
	Results []Result `json:"results"`
	Notices []string `json:"notices"`
	// These count what did not fit. Every statement ran all the same.
	ResultsLeftOut int `json:"results_left_out"`
	NoticesLeftOut int `json:"notices_left_out"`
	// Error is the server's, and Position counts from 1 to the character that it blames. Problem is any other.
	Error        string           `json:"error,omitempty"`
	ErrorParts   *dbtools.Wording `json:"error_parts,omitempty"`
	Position     *int             `json:"position,omitempty"`
	Problem      string           `json:"problem,omitempty"`
	Milliseconds int64            `json:"milliseconds"`
}

// Failure is the reply to a run that could not begin.
func Failure(err error) Reply {
	reply := newCollector().Reply
	reply.Problem = err.Error()
	return reply
}

// A Console knows the runs that are under way. Its zero value is ready.
type Console struct {
	cancels sync.Map
}

// Run runs one statement read-only, or with Writes any number of them.
func (c *Console) Run(ctx context.Context, cluster dbtools.Cluster, request Request) Reply {
	database, err := cluster.ChooseDatabase(request.Database)
	if err != nil {
		return Failure(err)
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	c.cancels.Store(request.Run, &cancel)
	defer c.cancels.CompareAndDelete(request.Run, &cancel)
	run := cluster.Query
	if request.Writes {
		run = cluster.Execute
	}
	began, collected := time.Now(), newCollector()
	err = run(ctx, dbtools.Request{Database: database, SQL: request.SQL, Limit: dbtools.DefaultLimit}, collected)
	reply := collected.Reply
	reply.Milliseconds = time.Since(began).Milliseconds()
	switch message := dbtools.Explain(err); {
	case message != nil:
		wording := describe(*message, request.SQL)
		reply.Error, reply.ErrorParts, reply.Position = wording.String(), &wording, message.Position
	case errors.Is(err, context.Canceled):
		reply.Problem = "cancelled before the SQL was sent"
	case err != nil:
		reply.Problem = err.Error()
	}
	return reply
}

// Cancel asks the server to stop a run, whose own reply then tells how far it got.
func (c *Console) Cancel(run string) (found bool) {
	cancel, found := c.cancels.Load(run)
	if found {
		(*cancel.(*context.CancelFunc))()
	}
	return found
}
