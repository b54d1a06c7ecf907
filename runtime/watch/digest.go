package watch

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
)

// Digest returns a hash of the names and contents of the files that patterns
// select under root, by the rules of Globs. Times, modes, empty folders and
// where root is play no part.
func Digest(root string, patterns []string) (string, error) {
	top, rules, err := prepare(root, patterns)
	sum := sha256.New()
	if err == nil {
		err = walker{
			rules:      rules,
			folder:     func(place) error { return nil },
			file:       func(p place) error { return hashFile(sum, p) },
			unreadable: func(err error) error { return err },
		}.walk(top)
	}
	if err != nil {
		return "", fmt.Errorf("cannot hash the files in %s: %w", root, err)
	}
	return hex.EncodeToString(sum.Sum(nil)), nil
}

func hashFile(sum io.Writer, p place) error {
	info, err := os.Stat(p.real)
	if err == nil && !info.Mode().IsRegular() {
		return nil // opening a FIFO would block
	}
	file, err := os.Open(p.real)
	if isGone(err) {
		return nil
	}
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	content := sha256.New()
	if _, err := io.Copy(content, file); err != nil {
		return err
	}
	_, err = fmt.Fprintf(sum, "%s\x00%x", p.name, content.Sum(nil))
	return err
}
