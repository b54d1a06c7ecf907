package mcp

import (
	"cmp"
	"context"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/client"
	"github.com/paddock-run/paddock/internal/dbtools"
	"github.com/paddock-run/paddock/spec"
)

type databaseArgs struct {
	applicationArgs
	Database string `json:"database,omitempty" jsonschema:"Default: the only declared database, or the maintenance one if none is declared."`
}

func (t tools) cluster(ctx context.Context, args applicationArgs) (dbtools.Cluster, error) {
	found, err := t.application(ctx, args.ApplicationID)
	if err != nil {
		return dbtools.Cluster{}, err
	}
	if found.resources[0].Kind != spec.KindPostgres {
		return dbtools.Cluster{}, api.Usagef("%s is not a PostgreSQL cluster; list_applications shows those with the kind postgres", found.name)
	}
	clusters, err := client.Call(ctx, t.service, api.Clusters, api.EnvRequest{Selection: found.selection(), Wake: true})
	if err != nil {
		return dbtools.Cluster{}, err
	} else if len(clusters) == 0 {
		return dbtools.Cluster{}, api.Usagef("the cluster %s is gone; see list_applications", found.name)
	}
	return dbtools.Cluster{Cluster: clusters[0], StatementTimeout: t.settings.StatementTimeout}, nil
}

func (t tools) clusterToChange(ctx context.Context, args applicationArgs) (dbtools.Cluster, error) {
	cluster, err := t.cluster(ctx, args)
	return cluster, cmp.Or(err, t.checkWritable(cluster))
}

func (t tools) database(ctx context.Context, args databaseArgs) (cluster dbtools.Cluster, database string, err error) {
	if cluster, err = t.cluster(ctx, args.applicationArgs); err == nil {
		database, err = cluster.ChooseDatabase(args.Database)
	}
	return cluster, database, err
}

type clusterInfo struct {
	Running bool          `json:"running"`
	Server  *dbtools.Info `json:"server"`
}

func (t tools) clusterInfo(ctx context.Context, args applicationArgs) (clusterInfo, error) {
	cluster, err := t.cluster(ctx, args)
	if err != nil || !cluster.Running {
		return clusterInfo{}, err
	}
	info, err := cluster.Info(ctx)
	return clusterInfo{true, &info}, err
}

type databaseList struct {
	Databases []dbtools.Database `json:"databases"`
	Truncated bool               `json:"truncated"`
}

func (t tools) listDatabases(ctx context.Context, args applicationArgs) (databaseList, error) {
	cluster, err := t.cluster(ctx, args)
	if err != nil {
		return databaseList{}, err
	}
	databases, err := cluster.List(ctx)
	kept := fit(&budget{}, databases)
	return databaseList{kept, len(kept) < len(databases)}, err
}

type schemaList struct {
	Schemas   []dbtools.Schema `json:"schemas"`
	Truncated bool             `json:"truncated"`
}

func (t tools) listSchemas(ctx context.Context, args databaseArgs) (schemaList, error) {
	cluster, database, err := t.database(ctx, args)
	if err != nil {
		return schemaList{}, err
	}
	schemas, err := cluster.Schemas(ctx, database)
	kept := fit(&budget{}, schemas)
	return schemaList{kept, len(kept) < len(schemas)}, err
}

type tablesArgs struct {
	databaseArgs
	Schema string `json:"schema,omitempty" jsonschema:"Default: every schema but the system's."`
}

type tableList struct {
	Tables    []dbtools.Table `json:"tables"`
	Truncated bool            `json:"truncated"`
}

func (t tools) listTables(ctx context.Context, args tablesArgs) (tableList, error) {
	cluster, database, err := t.database(ctx, args.databaseArgs)
	if err != nil {
		return tableList{}, err
	}
	tables, err := cluster.Tables(ctx, database, args.Schema)
	for i := range tables {
		tables[i].Comment = clipOptional(tables[i].Comment)
	}
	kept := fit(&budget{}, tables)
	return tableList{kept, len(kept) < len(tables)}, err
}

type tableArgs struct {
	databaseArgs
	Table string `json:"table" jsonschema:"A table or view, as name or schema.name."`
}

type tableDescription struct {
	dbtools.Description
	Truncated bool `json:"truncated"`
}

func (t tools) describeTable(ctx context.Context, args tableArgs) (tableDescription, error) {
	cluster, database, err := t.database(ctx, args.databaseArgs)
	if err != nil {
		return tableDescription{}, err
	}
	d, err := cluster.Describe(ctx, database, args.Table)
	for i, column := range d.Columns {
		d.Columns[i].Default, d.Columns[i].Comment = clipOptional(column.Default), clipOptional(column.Comment)
	}
	var b budget
	d.Comment, d.View = clipOptional(d.Comment), clipOptional(d.View)
	d.Columns, d.Indexes, d.Constraints, d.ReferencedBy = fit(&b, d.Columns), fit(&b, d.Indexes), fit(&b, d.Constraints), fit(&b, d.ReferencedBy)
	return tableDescription{d, b.exceeded}, err
}

type createArgs struct {
	applicationArgs
	Database string `json:"database" jsonschema:"The name of the new database."`
	Owner    string `json:"owner,omitempty" jsonschema:"The role to give it to."`
	Template string `json:"template,omitempty" jsonschema:"A database to copy, which must have no open sessions."`
}

type created struct {
	Created string `json:"created"`
}

func (t tools) createDatabase(ctx context.Context, args createArgs) (created, error) {
	cluster, err := t.clusterToChange(ctx, args.applicationArgs)
	if err != nil {
		return created{}, err
	}
	if args.Owner == "" && avoidsSuperuser(cluster) {
		// Otherwise execute could create nothing in it.
		args.Owner = cluster.Databases[0].User
	}
	return created{args.Database}, cluster.Create(ctx, args.Database, args.Owner, args.Template)
}

type dropArgs struct {
	applicationArgs
	Database string `json:"database" jsonschema:"The database to drop."`
	Confirm  bool   `json:"confirm" jsonschema:"Must be true: the data cannot be brought back."`
}

type dropped struct {
	Dropped string `json:"dropped"`
}

func (t tools) dropDatabase(ctx context.Context, args dropArgs) (dropped, error) {
	cluster, err := t.clusterToChange(ctx, args.applicationArgs)
	if err != nil {
		return dropped{}, err
	}
	return dropped{args.Database}, cluster.Drop(ctx, args.Database, func(harm string) error {
		if !args.Confirm {
			return api.Refusef("this will %s; pass confirm: true to go ahead", harm)
		}
		return nil
	})
}
