package mcp

import (
	"context"
	"slices"
	"time"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/runtime/logs"
)

const usualLines = 100

type logArgs struct {
	scopeArgs
	SinceSeq *uint64     `json:"since_seq,omitempty" jsonschema:"Read on from this next_seq or log_seq; 0 is the oldest line kept. Default: the last lines."`
	Limit    uint32      `json:"limit,omitempty" jsonschema:"The most lines to return. Default 100, at most 1000."`
	Stream   logs.Stream `json:"stream,omitempty" jsonschema:"stdout or stderr. Default: both."`
	Match    string      `json:"match,omitempty" jsonschema:"Only lines that contain this RE2 expression."`
}

type logLine struct {
	Seq       uint64      `json:"seq"`
	Time      time.Time   `json:"time"`
	ProcessID string      `json:"process_id"`
	Stream    logs.Stream `json:"stream"`
	Message   string      `json:"message"`
}

type logPage struct {
	Lines     []logLine `json:"lines"`
	NextSeq   uint64    `json:"next_seq" jsonschema:"Pass it as since_seq to read on."`
	Dropped   bool      `json:"dropped" jsonschema:"Some lines after since_seq are no longer kept."`
	Truncated bool      `json:"truncated" jsonschema:"With since_seq: more lines follow. Without: older lines were left out."`
}

func newLogLine(entry logs.Entry) logLine {
	return logLine{entry.Seq, entry.Time, entry.ID, entry.Stream, clip(entry.Message)}
}

func (t tools) readLogs(ctx context.Context, args logArgs) (logPage, error) {
	found, err := t.scope(ctx, args.scopeArgs)
	if err != nil {
		return logPage{}, err
	}
	limit := itemLimit(args.Limit, usualLines)
	request := api.LogsRequest{Selection: found.selection(), Query: logs.Query{Stream: args.Stream, Match: args.Match, Tail: limit}}
	if args.SinceSeq == nil {
		return t.lastPage(ctx, request)
	}
	request.Query.FromSeq, request.Query.Tail = *args.SinceSeq, -1
	return t.nextPage(ctx, request, limit)
}

// nextPage keeps the oldest lines, so that a reader who follows the cursor misses none.
func (t tools) nextPage(ctx context.Context, request api.LogsRequest, limit int) (logPage, error) {
	var b budget
	lines := []logLine{}
	end, err := t.service.LogPage(ctx, request, func(entry logs.Entry) bool {
		line := newLogLine(entry)
		if len(lines) == limit || !b.admits(line) {
			return false
		}
		lines = append(lines, line)
		return true
	})
	return logPage{lines, end.NextSeq, end.Dropped, end.More}, err
}

// lastPage keeps the newest lines.
func (t tools) lastPage(ctx context.Context, request api.LogsRequest) (page logPage, err error) {
	limit := request.Query.Tail
	// One more tells whether there are older ones.
	request.Query.Tail++
	var lines []logLine
	end, err := t.service.LogPage(ctx, request, func(entry logs.Entry) bool {
		lines = append(lines, newLogLine(entry))
		return true
	})
	slices.Reverse(lines)
	page.Lines = fit(&budget{}, lines[:min(len(lines), limit)])
	slices.Reverse(page.Lines)
	page.NextSeq, page.Truncated = end.NextSeq, len(page.Lines) < len(lines)
	return page, err
}
