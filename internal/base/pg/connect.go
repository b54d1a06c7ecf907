package pg

import (
	"errors"
	"net"
	"net/url"
	"strconv"
	"time"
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
