package service

import (
	"context"
	"slices"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/checkout"
	"github.com/paddock-run/paddock/internal/engine/project"
	"github.com/paddock-run/paddock/spec"
)

// Checkouts lists a project in every checkout of its repository, the main one first. Those
// that never ran are among them, and so are the removed ones of which something is kept.
func (s *Service) Checkouts(ctx context.Context, asked spec.Location) ([]api.CheckoutSummary, error) {
	here := checkout.Of(asked.Dir)
	if here.Root == "" {
		return nil, api.Usagef("%s is in no git repository, so it has no other checkouts", asked.Dir)
	}
	asked = s.identify(asked).Location
	siblings := s.shared.Checkouts.Siblings(asked)
	for i, location := range siblings {
		if now, gone := s.shared.Checkouts.Whereabouts(location); !gone {
			siblings[i] = s.identify(now).Location
		}
	}
	items := s.selectData(ctx, api.DataRequest{All: true})
	rows, table := []api.CheckoutSummary{}, &project.ProcessTable{}
	for _, location := range siblings {
		p, release, err := s.projects.use(ctx, location)
		if err != nil {
			return nil, err
		}
		status := p.Standing(table)
		release()
		own := slices.DeleteFunc(slices.Clone(items), func(item api.StoredData) bool { return item.ProjectID != p.ID })
		s.shared.Data.Measure(own)
		row := summarizeCheckout(status, own)
		row.Current = p.ID == asked.ID()
		rows = append(rows, row)
	}
	return rows, nil
}

func summarizeCheckout(status api.Status, data []api.StoredData) api.CheckoutSummary {
	row := api.CheckoutSummary{Project: status.Project, URLs: []string{}}
	tally := api.Tally{}
	for _, resource := range status.Resources {
		tally.Add(resource.State, true)
		row.MemoryBytes += api.Value(resource.MemoryBytes)
		if resource.PublicURL != nil {
			row.URLs = append(row.URLs, *resource.PublicURL)
		} else if resource.URL != nil && resource.PID != nil {
			row.URLs = append(row.URLs, *resource.URL)
		}
	}
	row.State = tally.Status()
	for _, total := range api.TotalsOf(data) {
		row.DiskBytes, row.WaitingBytes = total.Bytes, total.Waiting
	}
	return row
}
