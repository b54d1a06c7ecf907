package client

import (
	"context"
	"errors"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/runtime/logs"
)

// A PageEnd says where a page of log lines stopped.
type PageEnd struct {
	NextSeq uint64
	// Dropped is true if lines were lost on the way, and More if one was left for the next page.
	Dropped, More bool
}

var errPageFull = errors.New("the page is full")

// LogPage offers lines, oldest first, until take refuses one. A reader who goes on from NextSeq misses none.
func (c *Client) LogPage(ctx context.Context, request api.LogsRequest, take func(logs.Entry) bool) (PageEnd, error) {
	var end PageEnd
	err := Stream(ctx, c, api.Logs, &request, func(entries []logs.Entry) error {
		for _, entry := range entries {
			if entry.Dropped {
				end.Dropped = true
			} else if end.More = !take(entry); end.More {
				return errPageFull
			} else {
				request.Query.FromSeq = entry.Seq + 1
			}
		}
		return nil
	})
	end.NextSeq = request.Query.FromSeq
	if end.More {
		return end, nil
	}
	return end, err
}
