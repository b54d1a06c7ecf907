package service

import (
	"context"
	"reflect"
	"time"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/engine/project"
)

const (
	// summaryPause keeps a storm of passes from becoming a storm of summaries.
	summaryPause = 100 * time.Millisecond
	// summaryEvery catches what no pass announces, such as a cluster that was started by hand.
	summaryEvery = 30 * time.Second
)

// Watch emits a summary now, and each one that differs from the last, until ctx ends.
func (s *Service) Watch(ctx context.Context, _ struct{}, emit func(api.Summary) error) error {
	var told *api.Summary
	for {
		changed := s.Changed()
		if summary := s.summary(ctx); !reflect.DeepEqual(told, &summary) {
			if err := emit(summary); err != nil {
				return err
			}
			told = &summary
		}
		time.Sleep(summaryPause)
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-changed:
		case <-time.After(summaryEvery):
		}
	}
}

func (s *Service) summary(ctx context.Context) api.Summary {
	summary, table := api.Summary{}, &project.ProcessTable{}
	for _, p := range s.listed(ctx) {
		summary.Projects = append(summary.Projects, p.Summary(ctx, table))
	}
	return summary
}
