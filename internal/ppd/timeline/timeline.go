// Package timeline reads what an agent has done, with the rows that plugins have added.
package timeline

import (
	"bytes"
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"path/filepath"
	"time"

	"github.com/paddock-run/paddock/internal/ppd/daemon"
	"github.com/paddock-run/paddock/internal/ppd/guard"
	"github.com/paddock-run/paddock/internal/ppd/node"
	"github.com/paddock-run/paddock/internal/ppd/paseo"
)

//go:embed read.ts
var reader string

// Read returns all of an agent's items, oldest first.
func Read(ctx context.Context, env guard.Env, record daemon.Record, agentID string) ([]Item, error) {
	if err := guard.Target(record.Port, record.URL); err != nil {
		return nil, err
	}
	runtime, folders, err := clientOf(env, record.PaseoBin)
	var output node.Output
	if err == nil {
		output, err = runtime.Run(ctx, node.Script{Source: reader, Limit: 30 * time.Second, Input: map[string]any{
			"folders": folders, "url": "ws://" + guard.Address(record.Port) + "/ws", "agentId": agentID, "knownVersion": paseo.KnownVersion,
		}})
	}
	var items []Item
	if err == nil {
		err = json.Unmarshal(output.Stdout[bytes.LastIndexByte(output.Stdout, '\n')+1:], &items)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read the timeline of %q: %w", agentID, err)
	}
	return items, nil
}

// clientOf returns the folders where the client of a Paseo CLI may be, and what can run it.
func clientOf(env guard.Env, bin string) (runtime node.Runtime, folders []string, err error) {
	if app := paseo.AppOf(bin); app != "" {
		return node.OfApp(env, app), []string{filepath.Join(app, "Contents/Resources/app.asar/node_modules")}, nil
	}
	runtime, err = node.Find(env)
	return runtime, paseo.ModuleFolders(bin), err
}
