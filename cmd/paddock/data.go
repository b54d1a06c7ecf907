//go:build unix

package main

import (
	"context"
	"fmt"
	"os"

	"github.com/dustin/go-humanize"
	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/client"
)

// listData shows the data that paddock keeps for a project or, with no
// location, for the projects that are gone.
func (in *invocation) listData(ctx context.Context, selection api.Selection) (api.DataRequest, error) {
	request := api.DataRequest{Selection: selection}
	stored, err := client.Call(ctx, in.observer(), api.Data, request)
	request.Delete = stored
	if err == nil && len(stored) == 0 {
		fmt.Fprintln(os.Stderr, "No data that paddock keeps is left to delete.")
	}
	for _, data := range stored {
		fmt.Fprintf(os.Stderr, "The data of %s in %s (%s) is in %s\n", data.ID, data.Project, humanize.IBytes(uint64(data.Bytes)), data.Path)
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
