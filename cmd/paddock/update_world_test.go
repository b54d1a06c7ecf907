package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"aead.dev/minisign"

	"github.com/paddock-run/paddock/internal/base/signature"
	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/version"
)

// stampSize is how many bytes at the end of a copy of the test binary hold its version and key.
// They stand in for -ldflags, since a link takes seconds. The tray's tests use the real flags.
const stampSize = 128

func init() {
	if os.Getenv("STAMPED_BINARIES") == "" {
		return
	}
	self, _ := os.Executable()
	file, err := os.Open(self)
	if err != nil {
		return
	}
	defer file.Close()
	info, _ := file.Stat()
	stamp := make([]byte, stampSize)
	_, _ = file.ReadAt(stamp, info.Size()-stampSize)
	if words := strings.Fields(string(stamp)); len(words) == 3 && words[0] == "stamp" {
		version.Build = func() api.Build { return api.Build{Version: words[1], Time: info.ModTime()} }
		version.UpdateKey = words[2]
	}
}

func stamp(tag string, key minisign.PublicKey) string {
	return fmt.Sprintf("%-*s", stampSize, "stamp "+tag+" "+key.String())
}

// An updateWorld has paddock v1.0.0 in a folder of its own, and a stand-in for GitHub.
type updateWorld struct {
	*world
	binary string
	public minisign.PublicKey
	secret minisign.PrivateKey

	url      string
	requests atomic.Int32

	mu     sync.Mutex
	latest standinRelease
}

// A standinRelease is what the stand-in serves as the latest.
type standinRelease struct {
	tag                string
	archive, signature []byte
	// listedSize, unless it is zero, is claimed as the archive's size.
	listedSize int
	// These, if set, answer in place of the stand-in.
	serveListing, serveArchive http.HandlerFunc
}

const standinRepository = "/repos/paddock-run/paddock"

func newUpdateWorld(t *testing.T, file string) *updateWorld {
	u := &updateWorld{world: newWorld(t, file)}
	var err error
	u.public, u.secret, err = minisign.GenerateKey(rand.Reader)
	must(t, err)
	server := httptest.NewServer(http.HandlerFunc(u.serve))
	t.Cleanup(server.Close)
	u.url = server.URL
	u.world = u.with("STAMPED_BINARIES=1", "PADDOCK_UPDATE_URL="+server.URL+standinRepository)
	// A shell writes it, since a file that this process had open could be "busy".
	u.in("kept").with("STAMP=" + stamp("v1.0.0", u.public)).shell(`cp "$(command -v paddock)" paddock; chmod 750 paddock; printf %s "$STAMP" >>paddock`)
	u.install("bin")
	return u
}

// install puts v1.0.0 in a folder, in place of what is there.
func (u *updateWorld) install(folder string) {
	u.binary = u.in(folder).path("paddock")
	_ = os.Remove(u.binary)
	must(u.t, os.Link(filepath.Join(u.root, "kept", "paddock"), u.binary))
}

// installed runs the installed binary, where run would use the one on PATH.
func (u *updateWorld) installed(code int, args ...string) result {
	u.t.Helper()
	ctx, cancel := context.WithTimeout(u.t.Context(), patience)
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := u.command(ctx, u.binary, args...)
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if got := codeOf(cmd.Run()); got != code {
		u.t.Fatalf("paddock %v: exit code %d, want %d\n%s%s", args, got, code, &stdout, &stderr)
	}
	return result{stdout.String(), stderr.String(), code}
}

func (u *updateWorld) isOriginal() bool {
	original, err := os.Stat(filepath.Join(u.root, "kept", "paddock"))
	must(u.t, err)
	now, err := os.Stat(u.binary)
	must(u.t, err)
	return os.SameFile(original, now)
}

func (u *updateWorld) wantNothingBesideIt() {
	u.t.Helper()
	files, err := os.ReadDir(filepath.Dir(u.binary))
	if err != nil || len(files) != 1 {
		u.t.Fatalf("beside the binary: %v %v", files, err)
	}
}

func archiveName(tag string) string {
	return fmt.Sprintf("paddock_%s_%s_%s.tar.gz", strings.TrimPrefix(tag, "v"), runtime.GOOS, runtime.GOARCH)
}

// tinyPaddock only says its version, and is quicker to pack than the real one.
func tinyPaddock(tag string) []byte {
	return fmt.Appendf(nil, "#!/bin/sh\necho '{\"version\": %q}'\nexit\n", tag)
}

// release packs a binary as GoReleaser does, and signs it as `paddock release` does.
func (u *updateWorld) release(tag string, binary []byte) standinRelease {
	var archive bytes.Buffer
	zipped, _ := gzip.NewWriterLevel(&archive, gzip.NoCompression)
	files := tar.NewWriter(zipped)
	add := func(name string, content []byte) {
		must(u.t, files.WriteHeader(&tar.Header{Name: strings.TrimSuffix(archiveName(tag), ".tar.gz") + "/" + name, Mode: 0o755, Size: int64(len(content))}))
		_, err := files.Write(content)
		must(u.t, err)
	}
	add("share/bash-completion/completions/paddock", []byte("complete"))
	if binary != nil {
		add("paddock", binary)
	}
	must(u.t, files.Close())
	must(u.t, zipped.Close())
	return standinRelease{tag: tag, archive: archive.Bytes(), signature: u.sign(u.secret, archiveName(tag), tag, archive.Bytes())}
}

func (u *updateWorld) sign(key minisign.PrivateKey, file, tag string, content []byte) []byte {
	signed, err := signature.Sign(key, signature.Subject{File: file, Version: strings.TrimPrefix(tag, "v")}, bytes.NewReader(content))
	must(u.t, err)
	return signed
}

func (u *updateWorld) publish(release standinRelease) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.latest = release
}

// serve answers as GitHub's REST API, version 2022-11-28, documents for "Get the latest release".
// As there, a download is a redirect.
func (u *updateWorld) serve(w http.ResponseWriter, r *http.Request) {
	u.requests.Add(1)
	u.mu.Lock()
	latest := u.latest
	u.mu.Unlock()
	name := archiveName(latest.tag)
	switch path := r.URL.Path; {
	case !strings.HasPrefix(r.UserAgent(), "paddock/") || r.Header.Get("Authorization") != "":
		u.t.Errorf("%s was asked for with %v", path, r.Header)
	case path == standinRepository+"/releases/latest" && latest.serveListing != nil:
		latest.serveListing(w, r)
	case path == standinRepository+"/releases/latest" && latest.tag != "":
		if r.Header.Get("Accept") != "application/vnd.github+json" || r.Header.Get("X-GitHub-Api-Version") != "2022-11-28" {
			u.t.Errorf("the release was asked for with %v", r.Header)
		}
		_ = json.NewEncoder(w).Encode(u.listing(latest))
	case strings.HasPrefix(path, "/paddock-run/paddock/releases/download/"+latest.tag+"/"):
		http.Redirect(w, r, "/storage/"+filepath.Base(path), http.StatusFound)
	case path == "/storage/"+name && latest.serveArchive != nil:
		latest.serveArchive(w, r)
	case path == "/storage/"+name:
		_, _ = w.Write(latest.archive)
	case path == "/storage/"+name+".minisig":
		_, _ = w.Write(latest.signature)
	default:
		http.Error(w, `{"message": "Not Found", "status": "404"}`, http.StatusNotFound)
	}
}

func (u *updateWorld) listing(latest standinRelease) map[string]any {
	var assets []map[string]any
	add := func(name string, size int) {
		assets = append(assets, map[string]any{
			"id": len(assets) + 1, "name": name, "label": nil, "state": "uploaded", "content_type": "application/octet-stream", "size": size,
			"url":                  fmt.Sprint(u.url, standinRepository, "/releases/assets/", len(assets)+1),
			"browser_download_url": u.url + "/paddock-run/paddock/releases/download/" + latest.tag + "/" + name,
		})
	}
	add("checksums.txt", 1)
	if latest.listedSize == 0 {
		latest.listedSize = len(latest.archive)
	}
	add(archiveName(latest.tag), latest.listedSize)
	if latest.signature != nil {
		add(archiveName(latest.tag)+".minisig", len(latest.signature))
	}
	return map[string]any{"id": 1, "tag_name": latest.tag, "name": latest.tag, "body": nil, "draft": false, "prerelease": false, "assets": assets}
}
