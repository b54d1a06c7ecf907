// Package data lists, measures and deletes what resources keep beyond `down`, of whichever kind.
package data

import (
	"maps"
	"slices"

	"github.com/paddock-run/paddock/internal/base/disk"
	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/kind"
)

// A Keeper reaches the data of every kind in one data directory.
type Keeper struct {
	Kinds   kind.Registry
	DataDir string
}

// List returns the items that match, without their sizes.
func (k Keeper) List(match func(api.StoredData) bool) []api.StoredData {
	found := []api.StoredData{}
	for _, name := range slices.Sorted(maps.Keys(k.Kinds)) {
		keeper, keepsData := k.Kinds[name].(kind.DataKeeper)
		if !keepsData {
			continue
		}
		for _, item := range keeper.ListData(k.DataDir) {
			item.Kind = name
			if match(item) {
				found = append(append(found, kind.ReplacedIn(item)...), item)
			}
		}
	}
	return found
}

// All is List for every item.
func (k Keeper) All() []api.StoredData { return k.List(func(api.StoredData) bool { return true }) }

// Measure fills in the sizes of listed items.
func (k Keeper) Measure(items []api.StoredData) {
	for i, item := range items {
		if kind.IsSetAside(item) {
			items[i].Bytes = disk.Usage(item.Path)
			continue
		}
		items[i].Bytes, items[i].Parts = k.Kinds[item.Kind].(kind.DataKeeper).MeasureData(k.DataDir, item)
		for _, replaced := range kind.ReplacedIn(item) {
			items[i].Bytes -= disk.Usage(replaced.Path)
		}
	}
}

// Delete removes a listed item for good.
func (k Keeper) Delete(item api.StoredData) error {
	if kind.IsSetAside(item) {
		return disk.RemoveAll(item.Path)
	}
	return k.Kinds[item.Kind].(kind.DataKeeper).DeleteData(k.DataDir, item)
}
