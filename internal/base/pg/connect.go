package pg

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/url"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"github.com/paddock-run/paddock/probes"
)

// Host is where every cluster is reached.
const Host = "127.0.0.1"

// A Login is a way into one database.
type Login struct {
	Port     int    `json:"port"`
	User     string `json:"user"`
	Password string `json:"password"`
	Database string `json:"database"`
	// Plain is true for a server that is known to have no TLS.
	Plain bool `json:"plain,omitempty"`
}

// To returns the same login for another database.
func (l Login) To(database string) Login {
	l.Database = database
	return l
}

// URL holds the password.
func (l Login) URL() string {
	address := url.URL{Scheme: "postgres", User: url.User(l.User), Host: net.JoinHostPort(Host, strconv.Itoa(l.Port)), Path: "/" + l.Database}
	if l.Password != "" {
		address.User = url.UserPassword(l.User, l.Password)
	}
	if l.Plain {
		// Some drivers insist on TLS unless told.
		address.RawQuery = "sslmode=disable"
	}
	return address.String()
}

// Variables returns the login as libpq's programs read it.
func (l Login) Variables() map[string]string {
	variables := map[string]string{"PGHOST": Host, "PGPORT": strconv.Itoa(l.Port), "PGUSER": l.User, "PGDATABASE": l.Database}
	if l.Password != "" {
		variables["PGPASSWORD"] = l.Password
	}
	if l.Plain {
		variables["PGSSLMODE"] = "disable"
	}
	return variables
}

// Redirecting lists the variables that would outrank those of a login.
var Redirecting = []string{"PGHOSTADDR", "PGSERVICE"}

// A Server is one cluster, known by its data directory.
type Server struct {
	DataDir string        `json:"data_dir"`
	Timeout time.Duration `json:"timeout"`
	// Parameters are set for each session, over the server's own.
	Parameters map[string]string `json:"-"`
}

// ErrNotRunning means that the data directory has no live server.
var ErrNotRunning = errors.New("the server is not running")

// Connect connects on the port that the server really has, and makes sure that
// whoever answers serves this data directory.
func (s Server) Connect(ctx context.Context, login Login) (*pgx.Conn, error) {
	postmaster, err := probes.ReadPostmaster(s.DataDir)
	if err != nil {
		return nil, err
	} else if !postmaster.Running {
		return nil, ErrNotRunning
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
	if err := s.checkServes(ctx, conn, postmaster); err != nil {
		_ = conn.Close(ctx)
		return nil, err
	}
	return conn, nil
}

func (s Server) checkServes(ctx context.Context, conn *pgx.Conn, postmaster probes.Postmaster) error {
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
