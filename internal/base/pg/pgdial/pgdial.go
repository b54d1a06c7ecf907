// Package pgdial connects to a cluster. It is apart from pg so that a program
// that only passes logins around, such as the tray, links no driver.
package pgdial

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/paddock-run/paddock/internal/base/pg"
	"github.com/paddock-run/paddock/probes"
)

// Connect connects on the port that the server really has, and makes sure that
// whoever answers serves this data directory.
func Connect(ctx context.Context, s pg.Server, login pg.Login) (*pgx.Conn, error) {
	postmaster, err := probes.ReadPostmaster(s.DataDir)
	if err != nil {
		return nil, err
	} else if !postmaster.Running {
		return nil, pg.ErrNotRunning
	}
	login.Port = postmaster.Port
	config, err := pgx.ParseConfig(login.URL())
	if err != nil {
		return nil, errors.New("cannot read the PG* variables of this environment; unset PGSERVICE and the like")
	}
	config.ConnectTimeout = s.Timeout
	config.RuntimeParams = map[string]string{"application_name": "paddock", "client_encoding": "UTF8", "standard_conforming_strings": "on"}
	maps.Copy(config.RuntimeParams, s.Parameters)
	conn, err := pgx.ConnectConfig(ctx, config)
	if err != nil && postmaster.SocketDir != "" {
		// An existing cluster may take only local logins.
		config.Host, config.TLSConfig, config.Fallbacks = postmaster.SocketDir, nil, nil
		if local, localErr := pgx.ConnectConfig(ctx, config); localErr == nil {
			conn, err = local, nil
		}
	}
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		err = refusal
	}
	if err != nil {
		return nil, fmt.Errorf("cannot connect to %q as %q: %w", login.Database, login.User, err)
	}
	if err := checkServes(ctx, s, conn, postmaster); err != nil {
		_ = conn.Close(ctx)
		return nil, err
	}
	return conn, nil
}

func checkServes(ctx context.Context, s pg.Server, conn *pgx.Conn, postmaster probes.Postmaster) error {
	// This needs no privilege, and holds whatever the role may see.
	if backend, ok := probes.Lookup(int(conn.PgConn().PID())); ok && backend.Parent == postmaster.Process.PID {
		return nil
	}
	var served string
	_ = conn.QueryRow(ctx, "show data_directory").Scan(&served)
	if probes.SameFile(served, s.DataDir) {
		return nil
	}
	return fmt.Errorf("port %d is answered by %s, not by %s; stop that server", postmaster.Port, cmp.Or(served, "another server"), s.DataDir)
}
