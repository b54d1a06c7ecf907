// Package signature signs the files of a release, and verifies them, in minisign's format.
//
// A signature's trusted comment names the file and the release. Without that, whoever
// controls the server could pass off an old file, or another platform's, as the one asked for.
package signature

import (
	"errors"
	"fmt"
	"io"

	"aead.dev/minisign"
)

// Suffix is added to a file's name to make the name of its signature.
const Suffix = ".minisig"

// A Subject is what a signature says that a file is.
type Subject struct {
	// File has no folder, and Version no leading v.
	File, Version string
}

// comment must never change: released binaries compare it byte for byte.
func (s Subject) comment() string { return "file:" + s.File + " version:" + s.Version }

// Sign returns the text of a signature file.
func Sign(key minisign.PrivateKey, subject Subject, content io.Reader) ([]byte, error) {
	reader := minisign.NewReader(content)
	if _, err := io.Copy(io.Discard, reader); err != nil {
		return nil, err
	}
	return reader.SignWithComments(key, subject.comment(), fmt.Sprintf("signature from minisign key %016X", key.ID())), nil
}

// Verify returns nil if the key has signed this content as this subject.
func Verify(key minisign.PublicKey, subject Subject, content, text []byte) error {
	var signed minisign.Signature
	switch {
	case signed.UnmarshalText(text) != nil:
		return errors.New("its signature is not in minisign's format")
	case signed.KeyID != key.ID():
		return fmt.Errorf("it is signed with the key %016X, and not with %016X", signed.KeyID, key.ID())
	case !minisign.Verify(key, content, text):
		return errors.New("it does not match its signature")
	case signed.TrustedComment != subject.comment():
		return fmt.Errorf("it was signed as %q, and not as %q", signed.TrustedComment, subject.comment())
	}
	return nil
}
