package main

import (
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"aead.dev/minisign"
	"github.com/paddock-run/paddock/internal/base/signature"
)

// lockedKey is as `minisign -G` writes it, with the password "open sesame", but at the least cost
// that scrypt allows: the usual one takes a gigabyte.
const (
	lockedKey       = "untrusted comment: a key for tests\nRWRTY0Iy2iSqRFB/93WHeAv1NFTNfEC9Vn7g+OjKzWotV8VXqkUAgAAAAAAAAAAAAAEAAAAAR2RPouqN7GgmOAzFM8EE4NTJbYhpESAOPBeL1UB1r3NP9ZAV+Kud+HQ+X/N0C3XN10NJrSgHfetM9egWTWOlMh/sheH6yUzvggfMlA5m59+i7AzV1W8Z3+sod1RxaR2lDgxkbNvsviU=\n"
	lockedKeyPublic = "RWT3rV+m/f9MN9SdvqzqMI1xVsrLyFFh35eH2bJRcuqSduDLfsEkhKs9"
)

const signingFile = `
release:
  - uses: git/tag
  - name: build
    run: mkdir -p dist; for p in linux_amd64 darwin_arm64; do echo $p >dist/shop_$p.tar.gz; done
  - uses: minisign/sign
    with: {files: [dist/*], public_key: ../minisign.pub}
  - uses: homebrew/formula
    with: {output: dist/shop.rb, archives: [dist/*], license: MIT}
  - uses: git/push
  - uses: github/release
    with: {assets: [dist/*]}
`

func newSigningWorld(t *testing.T) *world {
	w := newReleaseWorld(t, signingFile).with("GH_REPO=acme/shop")
	w.write("../minisign.pub", lockedKeyPublic)
	return w
}

func (w *world) wantSigned(path, file string) {
	w.t.Helper()
	var key minisign.PublicKey
	must(w.t, key.UnmarshalText([]byte(w.read("../minisign.pub"))))
	must(w.t, signature.Verify(key, signature.Subject{File: file, Version: "1.3.0"}, []byte(w.read(path+file)), []byte(w.read(path+file+".minisig"))))
}

func TestReleaseSignsAndWritesAFormula(t *testing.T) {
	w := newSigningWorld(t)
	w.write("../.home/.minisign/minisign.key", lockedKey)
	right := w.with("MINISIGN_PASSWORD=open sesame")
	contains(t, right.run("release", "minor", "--dry-run").stdout, "# sign dist/*", "# write the formula dist/shop.rb")
	contains(t, w.with("MINISIGN_PASSWORD=guess").exits(1, "release", "minor", "--yes").all(), "the password does not open")
	lacks(t, w.shell("git ls-remote origin"), "v1.3.0")

	lacks(t, right.run("release", "minor", "--yes").all(), "sesame")
	equal(t, "the release's files", w.shell("cd ../hub; LC_ALL=C ls | xargs"),
		"shop.rb shop_darwin_arm64.tar.gz shop_darwin_arm64.tar.gz.minisig shop_linux_amd64.tar.gz shop_linux_amd64.tar.gz.minisig")
	w.wantSigned("../hub/", "shop_linux_amd64.tar.gz")
	contains(t, w.read("../hub/shop_linux_amd64.tar.gz.minisig"), "\ntrusted comment: file:shop_linux_amd64.tar.gz version:1.3.0\n")
	contains(t, w.read("../hub/shop.rb"), "class Shop < Formula", `homepage "https://github.com/acme/shop"`, `version "1.3.0"`, `license "MIT"`,
		`url "https://github.com/acme/shop/releases/download/v1.3.0/shop_darwin_arm64.tar.gz"`, fmt.Sprintf(`sha256 "%x"`, sha256.Sum256([]byte("darwin_arm64\n"))))
}

func TestReleaseAsksForTheKeysPassword(t *testing.T) {
	w := newSigningWorld(t)
	w.write("../.home/.minisign/minisign.key", lockedKey)
	release, _ := w.onTerminal("release", "minor", "--yes")
	release.await("Password of ")
	release.signal(os.Interrupt)
	equal(t, "the exit code after Ctrl-C", release.wait(), 1)

	release, keyboard := w.onTerminal("release", "minor", "--yes")
	release.await("Password of ")
	_, err := io.WriteString(keyboard, "open sesame\n")
	must(t, err)
	equal(t, "the exit code", release.wait(), 0)
	equal(t, "prompts for two files", strings.Count(release.text(), "Password of "), 1)
	w.wantSigned("dist/", "shop_darwin_arm64.tar.gz")
}

func TestReleaseIsBlockedByWhatWouldFailToSign(t *testing.T) {
	w := newSigningWorld(t)
	blockers := func(w *world) string { return w.exits(1, "release", "minor", "--yes").stderr }
	contains(t, blockers(w.with("GH_REPO=")), "nothing was changed", "cannot read the secret key", "minisign -G", "set with.url")
	w.write("../.home/.minisign/minisign.key", lockedKey)
	contains(t, blockers(w), "needs its password", "MINISIGN_PASSWORD")

	_, another, err := minisign.GenerateKey(rand.Reader)
	must(t, err)
	text, err := another.MarshalText()
	must(t, err)
	w.write("../.home/.minisign/minisign.key", string(text))
	w.shell("mkdir dist; : >dist/shop.rb; git add dist; git commit -qm 'Add a formula'")
	contains(t, blockers(w), "is not the secret key of", "git tracks dist/shop.rb")

	w.edit("public_key: ../minisign.pub", "secret_key: "+fmt.Sprintf("%q", text))
	said := blockers(w)
	contains(t, said, "with.secret_key holds a key")
	lacks(t, said, string(text[len(text)-60:]))

	w.edit(`\n`, " ")
	said = blockers(w)
	contains(t, said, "with.secret_key holds a key")
	lacks(t, said, string(text[len(text)-60:]))
}
