//go:build unix

package render

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/paddock-run/paddock/internal/base/display"
	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/dbtools"
)

// listing is a table with a row for each item. Any cell may come from a database, so none is trusted.
func listing[Item any](header []string, items []Item, cells func(Item) []string) string {
	rows := [][]string{header}
	for _, item := range items {
		row := cells(item)
		for i := range row {
			row[i] = display.Inert(row[i])
		}
		rows = append(rows, row)
	}
	var text strings.Builder
	display.Table(&text, rows)
	return text.String()
}

func byteSize(bytes *int64) string {
	if bytes == nil {
		return "-"
	}
	return humanize.IBytes(uint64(*bytes))
}

func either(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}

// ClusterInfo describes a running server.
func (s Style) ClusterInfo(info dbtools.Info, now time.Time) string {
	var rows [][]string
	for _, row := range [][2]string{
		{"Cluster", info.ID + either(info.Owned, " (made by paddock)", " (existing)")},
		{"Version", info.Version},
		{"Uptime", display.Duration(now.Sub(info.StartedAt))},
		{"Address", fmt.Sprint(info.Host, ":", info.Port)},
		{"User", info.User},
		{"Data", info.DataDir},
		{"Databases", strconv.Itoa(info.Databases)},
		{"Connections", fmt.Sprint(info.Connections, " of ", info.MaxConnections)},
	} {
		rows = append(rows, []string{s.paint(faint, row[0]), display.Inert(row[1])})
	}
	var text strings.Builder
	display.Table(&text, rows)
	return text.String()
}

// Databases lists those of a cluster.
func (s Style) Databases(databases []dbtools.Database) string {
	return listing(s.header("NAME", "OWNER", "ENCODING", "SIZE", "CONNECTIONS", "DECLARED"), databases, func(d dbtools.Database) []string {
		return []string{d.Name, d.Owner, d.Encoding, byteSize(d.Bytes), strconv.Itoa(d.Connections), either(d.Declared, "yes", "no")}
	})
}

// Schemas lists those of a database.
func (s Style) Schemas(schemas []dbtools.Schema) string {
	return listing(s.header("NAME", "OWNER", "TABLES"), schemas, func(schema dbtools.Schema) []string {
		return []string{schema.Name, schema.Owner, strconv.Itoa(schema.Tables)}
	})
}

// Tables lists tables and views.
func (s Style) Tables(tables []dbtools.Table) string {
	return listing(s.header("SCHEMA", "NAME", "KIND", "OWNER", "ROWS", "SIZE"), tables, func(t dbtools.Table) []string {
		return []string{t.Schema, t.Name, t.Kind, t.Owner, estimate(t.EstimatedRows), byteSize(t.Bytes)}
	})
}

func estimate(rows *int64) string {
	if rows == nil {
		return "-"
	}
	return "~" + humanize.Comma(*rows)
}

// Description shows one table or view.
func (s Style) Description(d dbtools.Description) string {
	text := s.paint(bold, display.Inert(d.Schema+"."+d.Name)) + ": " + d.Kind + " of " + display.Inert(d.Owner)
	if d.Bytes != nil {
		text += ", " + estimate(d.EstimatedRows) + " rows, " + byteSize(d.Bytes)
	}
	if d.Comment != nil {
		text += "\n" + display.Foreign(*d.Comment)
	}
	text += "\n\n" + listing(s.header("COLUMN", "TYPE", "NULL", "DEFAULT", ""), d.Columns, func(c dbtools.Column) []string {
		return []string{c.Name, c.Type, either(c.Nullable, "", "not null"), api.Value(c.Default), either(c.Comment != nil, "-- "+api.Value(c.Comment), "")}
	})
	definition := func(d dbtools.Definition) []string { return []string{d.Name, d.SQL} }
	if len(d.Indexes) > 0 {
		text += "\n" + listing(s.header("INDEX"), d.Indexes, definition)
	}
	if len(d.Constraints) > 0 {
		text += "\n" + listing(s.header("CONSTRAINT"), d.Constraints, definition)
	}
	if len(d.ReferencedBy) > 0 {
		text += "\n" + listing(s.header("REFERENCED BY"), d.ReferencedBy, func(r dbtools.Reference) []string { return []string{r.Table, r.Name, r.SQL} })
	}
	if d.View != nil {
		text += "\n" + display.Foreign(*d.View) + "\n"
	}
	return text
}

// Snapshots lists snapshots.
func (s Style) Snapshots(snapshots []dbtools.Snapshot) string {
	return listing(s.header("DATABASE", "SNAPSHOT", "TAKEN", "SIZE"), snapshots, func(snapshot dbtools.Snapshot) []string {
		return []string{snapshot.Database, snapshot.Name, snapshot.TakenAt.Local().Format(time.DateTime), byteSize(snapshot.Bytes)}
	})
}

// Discovered lists clusters, then the YAML of those that are offered.
func (s Style) Discovered(clusters []dbtools.Found) string {
	var yaml string
	text := listing(s.header("DATA DIRECTORY", "VERSION", "STATE", "PORT", ""), clusters, func(f dbtools.Found) []string {
		yaml += api.Value(f.YAML)
		return []string{f.DataDir, number(api.Value(f.Version)), either(f.Running, "running", "stopped"), number(api.Value(f.Port)), api.Value(f.Reason)}
	})
	if yaml == "" {
		return text
	}
	return text + "\n" + s.paint(faint, "# To use one, add it to paddock.yaml:") + "\npostgres:\n" + yaml
}
