//go:build unix

package main

import (
	"context"
	"fmt"
	"os"

	"github.com/paddock-run/paddock/internal/cli/render"
	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/client"
	"github.com/paddock-run/paddock/internal/supervisor"
)

// listData shows the data that paddock keeps for a project or, with no
// location, for the projects that are gone.
func (in *invocation) listData(ctx context.Context, selection api.Selection) (api.DataRequest, error) {
	request := api.DataRequest{Selection: selection, Delete: []api.StoredData{}}
	// A supervisor of the first release knows only clusters, and nothing of what must be kept.
	stored, err := client.Call(ctx, client.Local(in.settings, supervisor.Look), api.Data, request)
	if err == nil && len(stored) == 0 {
		fmt.Fprintln(os.Stderr, "No data that paddock keeps is left to delete.")
	}
	fmt.Fprint(os.Stderr, render.StoredData(stored))
	for _, item := range stored {
		if item.KeptSince == "" {
			request.Delete = append(request.Delete, item)
		}
	}
	return request, err
}

// confirmData is listData, and then asks.
func (in *invocation) confirmData(ctx context.Context, selection api.Selection) (api.DataRequest, error) {
	request, err := in.listData(ctx, selection)
	if err != nil || len(request.Delete) == 0 {
		return request, err
	}
	return request, in.confirm("delete the data listed above, for good")
}

func (in *invocation) deleteData(ctx context.Context, request api.DataRequest) error {
	if len(request.Delete) == 0 {
		return nil
	}
	deleted, err := client.Call(ctx, in.supervisor(), api.Data, request)
	for _, data := range deleted {
		fmt.Fprintln(os.Stderr, "Deleted", data.Path)
	}
	return err
}
