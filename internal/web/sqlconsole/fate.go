package sqlconsole

import (
	"errors"

	"github.com/paddock-run/paddock/internal/base/lazy"
	"github.com/paddock-run/paddock/internal/dbtools"
)

// A Fate is what the server confirmed of a write.
type Fate string

// The fates.
const (
	Committed Fate = "committed"
	// AsWritten is SQL that ran to its end, and rolled something back by itself.
	AsWritten Fate = "as_written"
	// Undone is SQL that failed, or was never sent, and changed nothing.
	Undone Fate = "undone"
	// Partly is SQL that failed after it may have committed something by itself.
	Partly  Fate = "partly"
	Unknown Fate = "unknown"
)

// commitsUnseen finds what can commit within one statement, and so with no tag that says so.
var commitsUnseen = lazy.Regexp(`(?is)\b(?:call|concurrently)\b|\bdo\b.*\bcommit\b`)

func (c *collector) fate(sql string, err error) Fate {
	switch {
	case errors.Is(err, dbtools.ErrOutcomeUnknown):
		return Unknown
	case err == nil && c.tags["ROLLBACK"]:
		return AsWritten
	case err == nil:
		return Committed
	case c.tags["COMMIT"], c.tags["PREPARE TRANSACTION"], commitsUnseen().MatchString(sql):
		return Partly
	}
	return Undone
}
