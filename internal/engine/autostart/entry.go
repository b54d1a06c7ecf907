package autostart

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/google/renameio/v2"
	"github.com/paddock-run/paddock/internal/core/api"
)

// stampPrefix begins an entry's last line, which says what it runs and has a checksum of the rest.
const stampPrefix = "Written by paddock autostart, which leaves an edited file alone: "

// An entry is the file that a login reads.
type entry struct {
	method, path     string
	program, dataDir string
	// exists is true of any file at path, and ours only of one that is as paddock wrote it.
	exists, ours bool
}

func (e entry) command() []string {
	return []string{e.program, "autostart", "run", "--data-dir", e.dataDir}
}

func checksum(body string) string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(body))) }

func readEntry(method, path string) entry {
	e := entry{method: method, path: path}
	info, err := os.Lstat(path)
	if e.exists = err == nil; !e.exists || !info.Mode().IsRegular() {
		return e
	}
	text, _ := os.ReadFile(path)
	before, after, _ := strings.Cut(string(text), stampPrefix)
	line, rest, _ := strings.Cut(after, "\n")
	stamp, _ := url.ParseQuery(strings.TrimSuffix(line, " -->"))
	if e.ours = rest == "" && stamp.Get("sum") == checksum(before[:strings.LastIndexByte(before, '\n')+1]); e.ours {
		e.program, e.dataDir = stamp.Get("program"), stamp.Get("data")
	}
	return e
}

func (e entry) notOurs() error {
	refusal := api.Refusef("%s is not as paddock wrote it, so it is left alone", e.path)
	return api.WithRemedy(refusal, "", "move it away if paddock is to manage it")
}

func (e entry) checkWritable() error {
	if e.exists && !e.ours {
		return e.notOurs()
	}
	for _, path := range []string{e.program, e.dataDir} {
		if !utf8.ValidString(path) || strings.ContainsFunc(path, unicode.IsControl) {
			return api.Usagef("a login entry cannot name %q; move it to a path of printable UTF-8", path)
		}
	}
	return nil
}

func (e entry) write() error {
	body, comment := compose(e.method, e.command())
	stamp := url.Values{"program": {e.program}, "data": {e.dataDir}, "sum": {checksum(body)}}.Encode()
	// An XML comment cannot hold two dashes.
	text := body + fmt.Sprintf(comment, stampPrefix+strings.ReplaceAll(stamp, "-", "%2D"))
	err := os.MkdirAll(filepath.Dir(e.path), 0o755)
	if err == nil {
		err = renameio.WriteFile(e.path, []byte(text), 0o644)
	}
	if err != nil {
		return fmt.Errorf("cannot write the login entry: %w", err)
	}
	return nil
}

func removeFile(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
