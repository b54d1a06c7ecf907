package dbtools

import (
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/jackc/pgx/v5"

	"github.com/paddock-run/paddock/internal/core/api"
)

const maxNameBytes = 63

// The prefixes of the databases that paddock keeps for itself.
const (
	snapshotPrefix = "paddock_snap_"
	// A scratch database is a copy in the making or a replaced one on its way out, so never the only copy.
	scratchPrefix = "paddock_scratch_"
	// The cluster kind builds declared databases under this one.
	halfBuiltPrefix = "paddock_tmp_"
)

func reserved(name string) bool {
	return slices.ContainsFunc([]string{snapshotPrefix, scratchPrefix, halfBuiltPrefix}, func(prefix string) bool {
		return strings.HasPrefix(name, prefix)
	})
}

// checkName rejects what the server would silently turn into another name.
func checkName(of, name string) error {
	if name == "" || len(name) > maxNameBytes || strings.ContainsRune(name, 0) || !utf8.ValidString(name) {
		return api.Usagef("%q cannot name a %s; use 1 to %d bytes of text", name, of, maxNameBytes)
	}
	return nil
}

// guard refuses the databases that the server or paddock depends on.
func (c Cluster) guard(verb, name string) error {
	switch {
	case name == c.User.Database:
		return api.Refusef("cannot %s %q, the maintenance database of %s; keep your data in one declared under `databases:`", verb, name, c.ID)
	case name == "postgres" || name == "template0" || name == "template1":
		return api.Refusef("cannot %s %q, which is a system database", verb, name)
	case reserved(name):
		return api.Refusef("cannot %s %q: paddock keeps such names for snapshots and unfinished work", verb, name)
	}
	return checkName("database", name)
}

// snapshotDatabase stays within 63 bytes; the hash keeps clipped names apart.
func snapshotDatabase(database, name string) string {
	clip := func(text string) string { return strings.ToValidUTF8(text[:min(len(text), 16)], "") }
	sum := sha256.Sum256([]byte(database + "\x00" + name))
	return fmt.Sprintf("%s%s_%s_%x", snapshotPrefix, clip(database), clip(name), sum[:8])
}

func scratchName() string { return scratchPrefix + strings.ToLower(rand.Text()) }

func identifier(name string) string { return pgx.Identifier{name}.Sanitize() }

// literal is for statements that take no parameters.
func literal(text string) string {
	return "E'" + strings.NewReplacer(`\`, `\\`, `'`, `''`).Replace(text) + "'"
}
