package console

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/paddock-run/paddock/internal/cli/render"
	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/client"
	"github.com/paddock-run/paddock/runtime/logs"
)

// Logs prints logs. If the supervisor dies, it reads on from the same line.
func (c *Console) Logs(ctx context.Context, request api.LogsRequest, format *render.LogFormat, write func(string) error) error {
	if request.Spec != nil {
		ids, _ := request.Spec.Select(request.Names)
		format.Expect(ids...)
	}
	return c.readLogs(ctx, &request, format, write)
}

// readLogs keeps request at the first line that is not yet written.
func (c *Console) readLogs(ctx context.Context, request *api.LogsRequest, format *render.LogFormat, write func(string) error) error {
	request.Query.Styled = format.Style.Colours() && !c.JSON
	return client.Stream(ctx, c.Client, api.Logs, request, func(entries []logs.Entry) error {
		for _, entry := range entries {
			if !entry.Dropped {
				request.Query.FromSeq, request.Query.Tail = entry.Seq+1, -1
			}
		}
		if !c.JSON {
			return write(format.Lines(entries))
		}
		var text strings.Builder
		encoder := json.NewEncoder(&text)
		encoder.SetEscapeHTML(false)
		for _, entry := range entries {
			if err := encoder.Encode(entry); err != nil {
				return err
			}
		}
		return write(text.String())
	})
}
