// Package signingkey reads a maintainer's minisign key.
package signingkey

import (
	"context"
	"errors"
	"fmt"
	"os"

	"aead.dev/minisign"
	"golang.org/x/term"
)

// PasswordVariable holds the key's password where there is no terminal to ask on.
const PasswordVariable = "MINISIGN_PASSWORD"

// A Key is a secret key that may still need its password.
type Key struct {
	path string
	// encrypted is the file's text, or nil once secret is set.
	encrypted []byte
	secret    minisign.PrivateKey
	// public was read from publicPath, unless that is empty.
	publicPath string
	public     minisign.PublicKey
}

// Read checks all that it can without a password. The public key's path may be empty.
func Read(path, publicPath string) (*Key, error) {
	k := &Key{path: path, publicPath: publicPath}
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("cannot read the secret key: %w; make one with `minisign -G`, or name yours in with.secret_key", err)
	}
	if publicPath != "" {
		if k.public, err = minisign.PublicKeyFromFile(publicPath); err != nil {
			return nil, fmt.Errorf("cannot read the public key: %w; write it with `minisign -R`, and commit it", err)
		}
	}
	if minisign.IsEncrypted(text) {
		k.encrypted = text
		return k, nil
	}
	if k.secret.UnmarshalText(text) != nil {
		return nil, fmt.Errorf("%s is not a secret key of minisign; name the file that `minisign -G` wrote in with.secret_key", path)
	}
	return k, k.checkPair()
}

func (k *Key) checkPair() error {
	if k.publicPath != "" && !k.public.Equal(k.secret.Public()) {
		return fmt.Errorf("%s is not the secret key of %s, so nobody could verify the release; name the right one in with.secret_key", k.path, k.publicPath)
	}
	return nil
}

// CanUnlock returns an error if the key needs a password that there is no way to get.
func (k *Key) CanUnlock(password string) error {
	if k.encrypted != nil && password == "" && !term.IsTerminal(int(os.Stdin.Fd())) {
		return fmt.Errorf("%s needs its password; release from a terminal, or set %s", k.path, PasswordVariable)
	}
	return nil
}

// Unlock returns the secret key. If that needs a password and none is given, it asks on the terminal.
func (k *Key) Unlock(ctx context.Context, password string) (_ minisign.PrivateKey, err error) {
	if k.encrypted == nil {
		return k.secret, nil
	}
	if password == "" {
		if password, err = askPassword(ctx, k.path); err != nil {
			return k.secret, fmt.Errorf("cannot ask for the password: %w; set %s", err, PasswordVariable)
		}
	}
	if k.secret, err = minisign.DecryptKey(password, k.encrypted); err != nil {
		return k.secret, errors.New("the password does not open " + k.path + "; run the release again, with the right one")
	}
	k.encrypted = nil
	return k.secret, k.checkPair()
}

func askPassword(ctx context.Context, path string) (string, error) {
	stdin := int(os.Stdin.Fd())
	before, err := term.GetState(stdin)
	if err != nil {
		return "", err
	}
	// Ctrl-C does not end the read, which would leave the echo off.
	defer func() { _ = term.Restore(stdin, before) }()
	fmt.Fprintf(os.Stderr, "Password of %s: ", path)
	defer fmt.Fprintln(os.Stderr)
	var password []byte
	read := make(chan error, 1)
	go func() {
		var err error
		password, err = term.ReadPassword(stdin)
		read <- err
	}()
	select {
	case err := <-read:
		return string(password), err
	case <-ctx.Done():
		return "", ctx.Err()
	}
}
