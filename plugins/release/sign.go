package release

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"aead.dev/minisign"
	"github.com/google/renameio/v2"
	"github.com/paddock-run/paddock/internal/base/signature"
	"github.com/paddock-run/paddock/plugins/release/internal/signingkey"
)

// planSign signs every file anew, since one may have been rebuilt. Equal content gets an equal signature.
func (r *Release) planSign(_ context.Context, s setting) ([]action, error) {
	files := s.list("files")
	if len(files) == 0 {
		return nil, errors.New("there is nothing to sign; list the files in with.files")
	}
	key, err := readSigningKey(s)
	if err != nil {
		return nil, err
	}
	password := s.variable(signingkey.PasswordVariable)
	if err := key.CanUnlock(password); err != nil {
		return nil, err
	}
	// Ahead of the run, the files may not be built yet.
	if !s.ahead {
		if files, err = findAssets(s, "files"); err != nil {
			return nil, err
		}
		files = slices.DeleteFunc(files, func(file string) bool { return strings.HasSuffix(file, signature.Suffix) })
	}
	var actions []action
	for _, file := range files {
		actions = append(actions, action{summary: "sign " + file, do: func(ctx context.Context) error {
			secret, err := key.Unlock(ctx, password)
			if err != nil {
				return err
			}
			return signFile(secret, s.path(file), r.journal.Version)
		}})
	}
	return actions, nil
}

func readSigningKey(s setting) (*signingkey.Key, error) {
	secret := cmp.Or(s.text("secret_key"), "~/.minisign/minisign.key")
	// A key has over 200 characters, however it was pasted.
	if strings.Contains(secret, "\n") || len(secret) > 200 && !fileExists(s.path(secret)) {
		// An error that quoted the path would print the key.
		return nil, errors.New("with.secret_key holds a key; write that to a file, and give the file's path")
	}
	if inHome, found := strings.CutPrefix(secret, "~/"); found {
		secret = filepath.Join(s.variable("HOME"), inHome)
	}
	public := s.text("public_key")
	if public != "" {
		public = s.path(public)
	}
	return signingkey.Read(s.path(secret), public)
}

func fileExists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func signFile(key minisign.PrivateKey, path, version string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	signed, err := signature.Sign(key, signature.Subject{File: filepath.Base(path), Version: version}, file)
	if err != nil {
		return err
	}
	return renameio.WriteFile(path+signature.Suffix, signed, 0o644)
}
