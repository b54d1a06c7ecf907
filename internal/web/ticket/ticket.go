// Package ticket lets in a browser whose socket is not the user's, as one on Windows is under WSL 2.
// `paddock open` makes a ticket from the token, and the page trades it for a session.
package ticket

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"os"
	"strconv"
	"strings"
	"sync"
	"time"
)

const lifetime = 2 * time.Minute

// IsNeeded reports whether this is WSL.
func IsNeeded() bool { return os.Getenv("WSL_DISTRO_NAME") != "" }

func sign(token, text string) string {
	mac := hmac.New(sha256.New, []byte(token))
	mac.Write([]byte(text))
	return hex.EncodeToString(mac.Sum(nil))
}

// New returns a ticket. It shows in a command line and a browser's history, so it serves once, and not for long.
func New(token string) string {
	made := strconv.FormatInt(time.Now().UnixNano(), 10)
	return made + "-" + sign(token, made)
}

// A Gate takes each ticket once.
type Gate struct {
	// Session is what the page then sends with each request. It ends with the
	// gate, since a page left open will send it to whoever has the port next.
	Session  string
	openedAt time.Time
	taken    sync.Map
}

// Open returns a gate for the tickets that are made from now on.
func Open() *Gate { return &Gate{Session: rand.Text(), openedAt: time.Now()} }

// Admit reports whether a ticket was made from the token since the gate opened, and is fresh and unused.
func (g *Gate) Admit(token, ticket string) bool {
	made, signature, _ := strings.Cut(ticket, "-")
	at, _ := strconv.ParseInt(made, 10, 64)
	if token == "" || !hmac.Equal([]byte(signature), []byte(sign(token, made))) || time.Since(time.Unix(0, at)) > lifetime || at < g.openedAt.UnixNano() {
		return false
	}
	_, wasUsed := g.taken.LoadOrStore(ticket, true)
	return !wasUsed
}
