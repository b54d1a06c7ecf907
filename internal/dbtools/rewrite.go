package dbtools

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/paddock-run/paddock/internal/base/lazy"
)

// A rewriter fits what pg_dump wrote to this cluster. Other SQL is left as it is.
type rewriter struct {
	owner string
	major int
	// mayOwn has every role of the cluster. What a superuser owned goes to the
	// owner, or an application could not read a dump that `postgres` made.
	mayOwn  map[string]bool
	missing map[string]bool
	// inDump is true from pg_dump's first comment to its last, and inPreamble until its first object.
	sawDump, inDump, inPreamble bool
}

const namePattern = `(?:"(?:[^"]|"")*"|[^\s",;]+)`

var (
	leavesDatabase = lazy.Regexp(`(?i)^(\\c(onnect)?\s|(create|drop|alter)\s+database\s+[^:\s])`)
	createsRole    = lazy.Regexp(`(?i)^create\s+(?:role|user)\s+(` + namePattern + `)`)
	cleansUp       = lazy.Regexp(`^(DROP |ALTER |SELECT pg_catalog\.lo_unlink)`)
	setsUser       = lazy.Regexp(`^(RE)?SET SESSION AUTHORIZATION\b`)
	setsOwner      = lazy.Regexp(`(?s)^ALTER .* OWNER TO (` + namePattern + `);$`)
	needsSuperuser = lazy.Regexp(`^ALTER (FOREIGN DATA WRAPPER|EVENT TRIGGER) .* OWNER TO `)
	setsDefaults   = lazy.Regexp(`(?s)^(ALTER DEFAULT PRIVILEGES FOR ROLE )(` + namePattern + `)( .*)`)
	grants         = lazy.Regexp(`(?s)^(?:GRANT|REVOKE|ALTER DEFAULT PRIVILEGES) .* (?:TO|FROM) (` + namePattern + `)(?: WITH GRANT OPTION)?;$`)
	createsPolicy  = lazy.Regexp(`(?s)^(CREATE POLICY ` + namePattern + ` ON (?:"[^"]*"|[^\s"])+(?: AS \w+)?(?: FOR \w+)? TO )(` + namePattern + `(?:, ` + namePattern + `)*)(.*)`)
	oneName        = lazy.Regexp(namePattern)
	leadingNumber  = lazy.Regexp(`^\d+`)
)

func (r *rewriter) comment(line string) {
	switch {
	case line == "-- PostgreSQL database dump":
		r.sawDump, r.inDump, r.inPreamble = true, true, true
	case line == "-- PostgreSQL database dump complete":
		r.inDump = false
	case strings.HasPrefix(line, "-- Name: "), strings.HasPrefix(line, "-- Data for Name: "):
		r.inPreamble = false
	}
}

// statement returns what to run in its place, which may be nothing.
func (r *rewriter) statement(sql string) (string, error) {
	if leavesDatabase().MatchString(sql) {
		return "", errors.New("this would reach beyond the database being loaded; dump one database, with pg_dump and without --create")
	}
	if match := createsRole().FindStringSubmatch(sql); match != nil {
		r.mayOwn[unquote(match[1])] = true
	}
	if !r.inDump {
		return sql, nil
	}
	const transactionTimeoutSince = 17
	switch {
	case r.inPreamble && cleansUp().MatchString(sql):
		// These come from --clean, and a new database has nothing to drop.
		return "", nil
	case setsUser().MatchString(sql), r.major < transactionTimeoutSince && sql == "SET transaction_timeout = 0;":
		return "", nil
	case needsSuperuser().MatchString(sql):
		// The server gives these only to a superuser, and what is a superuser's goes to the owner.
		return "", nil
	case sql == "CREATE SCHEMA public;":
		return "CREATE SCHEMA IF NOT EXISTS public;", nil
	}
	if match := setsOwner().FindStringSubmatch(sql); match != nil && !r.keepsOwning(match[1]) {
		return "", nil
	}
	if match := grants().FindStringSubmatch(sql); match != nil && !r.exists(match[1]) {
		return "", nil
	}
	if match := setsDefaults().FindStringSubmatch(sql); match != nil && !r.keepsOwning(match[2]) {
		return match[1] + identifier(r.owner) + match[3], nil
	}
	if match := createsPolicy().FindStringSubmatch(sql); match != nil {
		return match[1] + oneName().ReplaceAllStringFunc(match[2], r.orOwner) + match[3], nil
	}
	return sql, nil
}

// exists takes a role as SQL spells it, and notes one that is missing.
func (r *rewriter) exists(role string) bool {
	if _, found := r.mayOwn[unquote(role)]; found || role == "PUBLIC" {
		return true
	}
	r.missing[unquote(role)] = true
	return false
}

func (r *rewriter) keepsOwning(role string) bool { return r.exists(role) && r.mayOwn[unquote(role)] }

func (r *rewriter) orOwner(role string) string {
	if r.exists(role) {
		return role
	}
	return identifier(r.owner)
}

func (r *rewriter) missingRoles() []string {
	return append([]string{}, slices.Sorted(maps.Keys(r.missing))...)
}

func unquote(name string) string {
	if len(name) > 1 && name[0] == '"' {
		return strings.ReplaceAll(name[1:len(name)-1], `""`, `"`)
	}
	return strings.ToLower(name)
}
