//go:build unix

package postgres

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/paddock-run/paddock/internal/base/pg"
	"github.com/paddock-run/paddock/internal/base/pg/pgdial"
	"github.com/paddock-run/paddock/internal/core/kind"
	"github.com/paddock-run/paddock/internal/core/redact"
	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/reconcile"
	"github.com/paddock-run/paddock/runtime/unit"
)

// A survey is one connection's look at a server.
type survey struct {
	launch
	server  pg.Server
	conn    *pgx.Conn
	repairs []kind.Repair
	// errand runs init scripts, and ownDataDir is paddock's.
	errand     unit.Errand
	ownDataDir string
	// aboutToCreate is told of a database before it is made.
	aboutToCreate func(name string) error
}

// unhindered keeps settings that are meant for the application from getting in the way of changes.
var unhindered = map[string]string{"statement_timeout": "0", "lock_timeout": "0", "default_transaction_read_only": "off"}

// driftLimit bounds a look, which an apply waits for.
const driftLimit = 15 * time.Second

func (r *runner) survey(ctx context.Context, l launch) (*survey, error) {
	s := &survey{
		launch: l, server: r.server(l.dataDir), errand: r.scriptErrand(l.id), ownDataDir: r.host.Settings.DataDir,
		aboutToCreate: func(name string) error {
			return r.keep(l, func(stored *kept) {
				if slices.Contains(stored.Declared, name) || stored.Declared == nil && stored.Epoch != "" {
					stored.Emptied = kind.NewEpoch()
				}
			})
		},
	}
	s.server.Parameters = unhindered
	var err error
	if s.conn, err = pgdial.Connect(ctx, s.server, l.admin); err != nil {
		if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && !l.owned && strings.HasPrefix(refusal.Code, "28") {
			err = fmt.Errorf("%w; set `user` and `password` to a role of that cluster", err)
		}
		return nil, err
	}
	for _, look := range []func(context.Context) error{s.lookAtSettings, s.lookAtRoles, s.lookAtDatabases} {
		if err := look(ctx); err != nil {
			s.close(ctx)
			return nil, err
		}
	}
	return s, nil
}

func (r *runner) scriptErrand(id string) unit.Errand {
	return unit.Errand{Note: filepath.Join(r.dir, id+".script")}
}

// runAnyway runs a statement that undoes something, even if ctx has ended and taken the survey's connection with it.
func (s *survey) runAnyway(ctx context.Context, sql string) {
	const limit = 5 * time.Second
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), limit)
	defer cancel()
	_ = s.in(ctx, s.admin.Database, func(conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, sql)
		return err
	})
}

func (s *survey) close(ctx context.Context) { _ = s.conn.Close(ctx) }

// differs notes a difference. An empty from means absent.
func (s *survey) differs(path, from, to string, apply func(context.Context) error) {
	change := reconcile.FieldChange{Path: path, To: &to}
	if from != "" {
		change.From = &from
	}
	s.repairs = append(s.repairs, kind.Repair{FieldChange: change, Apply: apply})
}

func (s *survey) statement(sql string) func(context.Context) error {
	return func(ctx context.Context) error {
		_, err := s.conn.Exec(ctx, sql)
		return err
	}
}

// in runs work on a connection to another database.
func (s *survey) in(ctx context.Context, database string, work func(*pgx.Conn) error) error {
	conn, err := pgdial.Connect(ctx, s.server, s.admin.To(database))
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(ctx) }()
	return work(conn)
}

func identifier(name string) string { return pgx.Identifier{name}.Sanitize() }

// literal is safe because connections set standard_conforming_strings.
func literal(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

func isDenied(err error) bool {
	refusal, ok := errors.AsType[*pgconn.PgError](err)
	return ok && refusal.Code == "42501"
}

// Drift returns where a running server differs from its definition, and changes nothing.
func (r *runner) Drift(ctx context.Context, definition kind.Definition) []reconcile.FieldChange {
	l, c := definition.Launch.(launch), r.Get(definition.ID)
	if c == nil || !c.record.Get().Converged {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, driftLimit)
	defer cancel()
	s, err := r.survey(ctx, l)
	if err != nil {
		return []reconcile.FieldChange{{Path: "connection", From: new(redact.Values(err.Error(), l.passwords())), To: new("working")}}
	}
	defer s.close(ctx)
	if epoch, err := s.epoch(ctx); len(s.repairs) == 0 && err == nil && epoch != r.Epoch(l.id).Changed {
		return []reconcile.FieldChange{{Path: "databases", From: new("as last seen"), To: new("made anew since")}}
	}
	return c.record.Get().Drift(s.repairs)
}

type convergence struct {
	restartSettings []string
	// pendingRestart lists declared settings that are stored and not yet in force.
	pendingRestart []string
}

func (r *runner) converge(ctx context.Context, l launch, postmaster probes.Identity) (result convergence, err error) {
	// A script that a dead supervisor left would go on changing what is about to be looked at.
	if err := r.scriptErrand(l.id).Finish(); err != nil {
		return result, err
	}
	// First, since an old setting may be what keeps paddock from connecting.
	rewritten, err := rewriteSettings(l, postmaster)
	if err != nil {
		return result, err
	}
	s, err := r.survey(ctx, l)
	if err != nil {
		return result, err
	}
	defer s.close(ctx)
	if err := s.conn.QueryRow(ctx, "select array_agg(lower(name)) from pg_settings where context = 'postmaster'").Scan(&result.restartSettings); err != nil {
		return result, err
	}
	for _, repair := range s.repairs {
		if err := repair.Apply(ctx); err != nil {
			return result, fmt.Errorf("%s: %w", repair.Path, err)
		}
	}
	if result.pendingRestart, err = s.reloadSettings(ctx, rewritten); err != nil {
		return result, err
	}
	epoch, err := s.epoch(ctx)
	if err != nil {
		return result, err
	}
	return result, r.keep(l, func(stored *kept) {
		stored.Epoch = epoch
		names := append(slices.Clone(stored.Declared), l.user.Database)
		for _, declared := range l.databases {
			names = append(names, declared.Name)
		}
		stored.Declared = slices.Compact(slices.Sorted(slices.Values(names)))
	})
}

// epoch changes when the cluster or a declared database is made anew.
func (s *survey) epoch(ctx context.Context) (string, error) {
	names := []string{s.user.Database}
	for _, declared := range s.databases {
		names = append(names, declared.Name)
	}
	// The file begins with the cluster's identifier. A server whose folder was moved cannot read it itself.
	control, err := os.ReadFile(filepath.Join(s.dataDir, "global", "pg_control"))
	if err != nil {
		return "", err
	}
	var identifier int64
	if _, err := binary.Decode(control, binary.NativeEndian, &identifier); err != nil {
		return "", err
	}
	var made string
	err = s.conn.QueryRow(ctx, "select coalesce(string_agg(datname || oid, ',' order by datname), '') from pg_database where datname = any($1)", names).Scan(&made)
	sum := sha256.Sum256([]byte(strconv.FormatInt(identifier, 10) + made))
	return hex.EncodeToString(sum[:6]), err
}
