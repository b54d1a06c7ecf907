package project

import (
	"context"

	"github.com/paddock-run/paddock/internal/base/errorline"
	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/runtime/logs"
)

// Logs reads, and maybe follows, the logs of a selection.
func (p *Project) Logs(ctx context.Context, request api.LogsRequest, emit func([]logs.Entry) error) error {
	if request.Level != errorline.AnyLevel {
		return p.GradedLogs(ctx, request, func(lines []errorline.Graded) error {
			entries := make([]logs.Entry, len(lines))
			for i, line := range lines {
				entries[i] = line.Entry
			}
			return emit(entries)
		})
	}
	query, err := p.logQuery(request)
	if err != nil {
		return err
	}
	return p.shared.Logs.Read(ctx, query, emit)
}

// GradedLogs is Logs with the grade of each line.
func (p *Project) GradedLogs(ctx context.Context, request api.LogsRequest, emit func([]errorline.Graded) error) error {
	query, err := p.logQuery(request)
	if err != nil {
		return err
	}
	return errorline.ReadGraded(ctx, p.shared.Logs, query, request.Level, emit)
}

func (p *Project) logQuery(request api.LogsRequest) (query logs.Query, err error) {
	query = request.Query
	query.Project = p.ID
	if len(request.Names) > 0 {
		query.IDs, err = p.selectKnown(request.Selection)
	}
	return query, err
}
