//go:build unix

package checkout

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"

	"github.com/paddock-run/paddock/spec"
)

// tokenFile lies in a checkout's git directory, which moves with it and is new when it is made anew.
const tokenFile = "paddock-checkout"

// Evidence tells one project's folder from another, wherever it is. Any part may be missing.
type Evidence struct {
	Token string `json:"token,omitempty"`
	// Within is the folder's path in its checkout, and File the file's name unless that is the usual one.
	Within string `json:"within,omitempty"`
	File   string `json:"file,omitempty"`
	// An inode alone is reused within a second, and a device's number changes across reboots.
	Inode uint64 `json:"inode,omitempty"`
	Birth int64  `json:"birth,omitempty"`
}

// evidenceOf reports false if there is no folder to look at.
func evidenceOf(location spec.Location) (e Evidence, exists bool) {
	inode, birth, err := inodeAndBirth(location.Dir)
	if err != nil {
		return e, false
	}
	e.Inode, e.Birth = inode, birth
	if location.Path != location.Dir {
		e.File = filepath.Base(location.Path)
	}
	if c := Of(location.Dir); c.Root != "" {
		e.Token = firstLine(filepath.Join(c.GitDir, tokenFile))
		e.Within, _ = filepath.Rel(c.Root, location.Dir)
	}
	return e, true
}

// giveToken gives a checkout its token, if it has none and git's directory can be written to.
func giveToken(c Checkout) {
	if c.GitDir == "" {
		return
	}
	if file, err := os.OpenFile(filepath.Join(c.GitDir, tokenFile), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644); err == nil {
		_, _ = file.WriteString(rand.Text() + "\n")
		_ = file.Close()
	}
}

// A likeness is what two pieces of evidence show.
type likeness int

const (
	unknown likeness = iota
	same
	different
)

func (then Evidence) compare(now Evidence) likeness {
	hasBirths := then.Birth != 0 && now.Birth != 0
	switch {
	case then.File != now.File:
		return different
	case then.Token != "" && then.Token == now.Token && then.Within == now.Within:
		return same
	case hasBirths && then.Inode == now.Inode && then.Birth == now.Birth:
		return same
	case hasBirths, then.Token != "" && now.Within != "" && then.Token != now.Token:
		return different
	default:
		return unknown
	}
}

// Stamp is other text once a folder has been made anew. It is empty where the system cannot tell.
func Stamp(dir string) string {
	inode, birth, err := inodeAndBirth(dir)
	if err != nil || birth == 0 {
		return ""
	}
	return fmt.Sprint(inode, "@", birth)
}
