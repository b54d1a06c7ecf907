package mcp

import (
	"context"

	"github.com/paddock-run/paddock/internal/dbtools"
)

const (
	usualRows  = 100
	maxNotices = 20
)

type sqlArgs struct {
	databaseArgs
	SQL     string `json:"sql"`
	MaxRows uint32 `json:"max_rows,omitempty" jsonschema:"The most rows to return of a result. Default 100, at most 1000."`
}

type resultSet struct {
	Columns   []string `json:"columns"`
	Rows      [][]any  `json:"rows" jsonschema:"Each in the order of columns. A number of over 15 digits is a string."`
	Command   *string  `json:"command" jsonschema:"The server's tag, such as INSERT 0 3."`
	RowCount  int      `json:"row_count" jsonschema:"The rows in this reply."`
	Truncated bool     `json:"truncated" jsonschema:"Rows were left out, or a long value was cut."`
}

type queryResult struct {
	resultSet
	Notices []dbtools.ServerMessage `json:"notices,omitempty"`
}

type executeResult struct {
	Results   []resultSet             `json:"results" jsonschema:"One for each statement."`
	Notices   []dbtools.ServerMessage `json:"notices,omitempty"`
	Truncated bool                    `json:"truncated" jsonschema:"Results or notices were left out. Every statement ran all the same."`
}

func (t tools) query(ctx context.Context, args sqlArgs) (queryResult, error) {
	c, err := t.runSQL(ctx, args, dbtools.Cluster.Query)
	c.current.Truncated = c.current.Truncated || c.Truncated
	return queryResult{c.current, c.Notices}, err
}

func (t tools) execute(ctx context.Context, args sqlArgs) (executeResult, error) {
	c, err := t.runSQL(ctx, args, func(cluster dbtools.Cluster, ctx context.Context, request dbtools.Request, sink dbtools.Sink) error {
		if err := t.checkWritable(cluster); err != nil {
			return err
		}
		return executeAsOwner(cluster, ctx, request, sink)
	})
	return c.executeResult, err
}

func (t tools) runSQL(ctx context.Context, args sqlArgs, run func(dbtools.Cluster, context.Context, dbtools.Request, dbtools.Sink) error) (*collector, error) {
	c := &collector{executeResult: executeResult{Results: []resultSet{}}}
	cluster, database, err := t.database(ctx, args.databaseArgs)
	if err != nil {
		return c, err
	}
	return c, run(cluster, ctx, dbtools.Request{Database: database, SQL: args.SQL, Limit: itemLimit(args.MaxRows, usualRows)}, c)
}

// A collector keeps what fits in a reply. It never fails, which would abort the statements.
type collector struct {
	executeResult
	budget  budget
	current resultSet
	// skipsRows is set by the first row that does not fit, so that those kept have no gap.
	skipsRows    bool
	skipsResults bool
}

func (c *collector) Begin(columns []string) error {
	// Its frame is paid for first, so that rows cannot crowd out their own result.
	if !c.budget.admits(resultSet{Columns: columns}) {
		c.current, c.skipsRows = resultSet{Truncated: true}, true
		return nil
	}
	c.current, c.skipsRows = resultSet{Columns: columns, Rows: [][]any{}}, false
	return nil
}

func (c *collector) Row(cells []dbtools.Cell) error {
	if c.skipsRows {
		return nil
	}
	row := mapped(cells, func(cell dbtools.Cell) any {
		if len(cell.Text) > textBytes {
			c.current.Truncated = true
			return clip(cell.Text)
		}
		return cell
	})
	if c.skipsRows = !c.budget.admits(row); !c.skipsRows {
		c.current.Rows = append(c.current.Rows, row)
	}
	return nil
}

func (c *collector) End(outcome dbtools.Outcome) error {
	c.current.Command, c.current.RowCount = outcome.Command, len(c.current.Rows)
	c.current.Truncated = c.current.Truncated || c.skipsRows || outcome.Truncated
	// Once one result is left out, later ones would stand at the wrong position.
	if c.skipsResults = c.skipsResults || c.current.Rows == nil; c.skipsResults {
		c.Truncated = true
	} else {
		c.Results = append(c.Results, c.current)
	}
	return nil
}

func (c *collector) Notice(message dbtools.ServerMessage) {
	if message = clipMessage(message); len(c.Notices) < maxNotices && c.budget.admits(message) {
		c.Notices = append(c.Notices, message)
	} else {
		c.Truncated = true
	}
}
