//go:build unix

package postgres

import (
	"context"
	"crypto/hmac"
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/paddock-run/paddock/internal/base/pg/pgdial"
	"golang.org/x/text/unicode/norm"
)

const hidden = "(secret)"

func (s *survey) lookAtRoles(ctx context.Context) error {
	for _, declared := range s.roles {
		var superuser, createDB, login bool
		err := s.conn.QueryRow(ctx, "select rolsuper, rolcreatedb, rolcanlogin from pg_roles where rolname = $1", declared.Name).Scan(&superuser, &createDB, &login)
		if errors.Is(err, pgx.ErrNoRows) {
			s.differs("roles."+declared.Name, "", "created", func(ctx context.Context) error { return s.createRole(ctx, declared) })
			continue
		} else if err != nil {
			return err
		}
		s.compareRight(declared, "superuser", superuser, declared.Superuser)
		s.compareRight(declared, "createdb", createDB, declared.CreateDB)
		s.compareRight(declared, "login", login, true)
		// In someone else's cluster, a password that the file does not give is not paddock's to change.
		if (s.owned || !declared.generated) && !s.hasPassword(ctx, declared) {
			s.differs("roles."+declared.Name+".password", hidden, hidden, s.statement("alter role "+identifier(declared.Name)+" password "+literal(newVerifier(declared.password))))
		}
	}
	return nil
}

func right(name string, granted bool) string {
	if granted {
		return " " + name
	}
	return " no" + name
}

// compareRight takes a right away only in paddock's own cluster, since false may be a mere default.
func (s *survey) compareRight(declared role, name string, has, wants bool) {
	if has != wants && (wants || s.owned) {
		s.differs("roles."+declared.Name+"."+name, strconv.FormatBool(has), strconv.FormatBool(wants), s.statement("alter role "+identifier(declared.Name)+right(name, wants)))
	}
}

func (s *survey) createRole(ctx context.Context, declared role) error {
	name := identifier(declared.Name)
	// Several statements in one string are one transaction.
	sql := "create role " + name + " login" + right("superuser", declared.Superuser) + right("createdb", declared.CreateDB) + " password " + literal(newVerifier(declared.password))
	if s.owned {
		sql += "; grant pg_read_all_settings to " + name
	}
	if s.owned && declared.Name == readerRole {
		sql += "; alter role " + name + " bypassrls; alter role " + name + " set default_transaction_read_only = on"
		if major, _ := s.major(); major >= readAllDataSince {
			sql += "; grant pg_read_all_data to " + name
		}
	}
	return s.statement(sql)(ctx)
}

// readAllDataSince is the first version with the role pg_read_all_data.
const readAllDataSince = 14

func (s *survey) hasPassword(ctx context.Context, declared role) bool {
	var stored string
	err := s.conn.QueryRow(ctx, "select coalesce(rolpassword, '') from pg_authid where rolname = $1", declared.Name).Scan(&stored)
	if !isDenied(err) {
		return verifies(stored, declared.password)
	}
	// Only a superuser sees the verifier; anyone can try the door.
	conn, err := pgdial.Connect(ctx, s.server, s.loginOf(declared.Name))
	if err == nil {
		_ = conn.Close(ctx)
	}
	refusal, refused := errors.AsType[*pgconn.PgError](err)
	return !refused || refusal.Code != "28P01"
}

// preparedPassword is a password as SCRAM prepares it (RFC 4013). Drivers differ on how to
// do that, and all leave a prepared one as it is, so that is the one that paddock hands out.
func preparedPassword(password string) string {
	return norm.NFKC.String(strings.Map(func(r rune) rune {
		switch {
		case strings.ContainsRune("\u00ad\u034f\u1806\u200b\u200c\u200d\u2060\ufeff", r), unicode.Is(unicode.Variation_Selector, r):
			return -1
		case unicode.Is(unicode.Zs, r):
			return ' '
		}
		return r
	}, password))
}

// newVerifier is sent in place of a password, which so never reaches the server's log.
func newVerifier(password string) string {
	const iterations = 4096
	return verifier(password, []byte(rand.Text()[:16]), iterations)
}

// verifier is SCRAM-SHA-256 as PostgreSQL stores it; see RFC 5803.
func verifier(password string, salt []byte, iterations int) string {
	salted, _ := pbkdf2.Key(sha256.New, password, salt, iterations, sha256.Size)
	key := func(purpose string) []byte {
		mac := hmac.New(sha256.New, salted)
		mac.Write([]byte(purpose))
		return mac.Sum(nil)
	}
	storedKey, text := sha256.Sum256(key("Client Key")), base64.StdEncoding.EncodeToString
	return fmt.Sprintf("SCRAM-SHA-256$%d:%s$%s:%s", iterations, text(salt), text(storedKey[:]), text(key("Server Key")))
}

func verifies(stored, password string) bool {
	parts := strings.FieldsFunc(stored, func(r rune) bool { return r == '$' || r == ':' })
	if len(parts) != 5 {
		return false
	}
	iterations, _ := strconv.Atoi(parts[1])
	salt, _ := base64.StdEncoding.DecodeString(parts[2])
	return iterations > 0 && verifier(password, salt, iterations) == stored
}
