package main

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"aead.dev/minisign"

	"github.com/paddock-run/paddock/internal/core/api"
)

func (u *updateWorld) report(args ...string) (report api.UpdateReport) {
	u.t.Helper()
	must(u.t, json.Unmarshal([]byte(u.installed(0, append(args, "--json")...).stdout), &report))
	return report
}

func TestUpdateUnderARunningStack(t *testing.T) {
	u := newUpdateWorld(t, "processes:\n  api: {command: [fixture, serve], port: auto}\n")
	binary, err := os.ReadFile(u.binary)
	must(t, err)
	copy(binary[len(binary)-stampSize:], stamp("v1.1.0", u.public))
	u.publish(u.release("v1.1.0", binary))
	u.installed(0, "up", "-d")
	before := u.status()
	equal(t, "requests before anyone asked", u.requests.Load(), 0)

	equal(t, "the check", u.report("update", "--check"), api.UpdateReport{Current: "v1.0.0", Latest: "v1.1.0", Available: true, Path: u.binary})
	equal(t, "requests of a check", u.requests.Load(), 1)
	equal(t, "it is the old binary", u.isOriginal(), true)

	// The update goes to where a link leads.
	real := u.binary
	u.binary = u.in("links").path("paddock")
	must(t, os.Symlink(real, u.binary))
	contains(t, u.installed(0, "update").stdout, "Updated "+real+" from v1.0.0 to v1.1.0")
	u.binary = real
	contains(t, u.installed(0, "version").stdout, "paddock v1.1.0")
	u.wantNothingBesideIt()
	info, err := os.Stat(u.binary)
	must(t, err)
	equal(t, "its mode", info.Mode().Perm(), 0o750)
	equal(t, "the supervisor after the update", u.status().Supervisor.PID, before.Supervisor.PID)

	u.installed(0, "up", "-d")
	after := u.status()
	if after.Supervisor.PID == before.Supervisor.PID {
		t.Error("the old supervisor still runs")
	}
	equal(t, "api's pid", api.Value(after.Resources[0].PID), *before.Resources[0].PID)
	equal(t, "what api answers", u.variable("api", "WORLD"), u.root)
	equal(t, "the diff", u.installed(0, "diff").stdout, "")
	contains(t, u.installed(0, "update").stdout, "paddock v1.1.0 is the latest release")
}

func TestABadUpdateLeavesTheOldBinary(t *testing.T) {
	u := newUpdateWorld(t, "")
	_, strangersKey, err := minisign.GenerateKey(rand.Reader)
	must(t, err)
	good, old := u.release("v1.1.0", tinyPaddock("v1.1.0")), u.release("v0.9.0", tinyPaddock("v0.9.0"))
	answer := func(status int, body string, headers ...string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			for pair := range slices.Chunk(headers, 2) {
				w.Header().Set(pair[0], pair[1])
			}
			w.WriteHeader(status)
			fmt.Fprint(w, body)
		}
	}
	half, reset := string(good.archive[:100]), fmt.Sprint(time.Now().Add(20*time.Minute).Unix())
	for _, c := range []struct {
		name  string
		spoil func(*standinRelease)
		code  int
		says  string
	}{
		{"another key", func(r *standinRelease) { r.signature = u.sign(strangersKey, archiveName(r.tag), r.tag, r.archive) }, 3, "it is signed with the key"},
		{"changed content", func(r *standinRelease) { r.archive = bytes.Replace(r.archive, []byte("echo"), []byte("evil"), 1) }, 3, "does not match its signature"},
		{"no real signature", func(r *standinRelease) { r.signature = []byte("signed") }, 3, "not in minisign's format"},
		{"no signature", func(r *standinRelease) { r.signature = nil }, 1, "has no file " + archiveName("v1.1.0") + ".minisig"},
		{"an old file as the new", func(r *standinRelease) { r.archive, r.signature = old.archive, old.signature }, 3, `signed as "file:paddock_0.9.0`},
		{"an old file with its comment edited", func(r *standinRelease) {
			r.archive, r.signature = old.archive, bytes.ReplaceAll(old.signature, []byte("0.9.0"), []byte("1.1.0"))
		}, 3, "does not match its signature"},
		{"another platform's file", func(r *standinRelease) {
			r.signature = u.sign(u.secret, "paddock_1.1.0_plan9_386.tar.gz", r.tag, r.archive)
		}, 3, `signed as "file:paddock_1.1.0_plan9`},
		{"an older version", func(r *standinRelease) { *r = old }, 0, "v1.0.0 is newer than the latest release, v0.9.0"},
		{"a pre-release", func(r *standinRelease) { *r = u.release("v2.0.0-rc.1", tinyPaddock("v2.0.0-rc.1")) }, 1, "not of the form v1.2.3"},
		{"a tag that is no version", func(r *standinRelease) { r.tag = "nightly\x1b[2J" }, 1, `tagged "nightly\x1b[2J"`},
		{"no release", func(r *standinRelease) { r.tag = "" }, 1, "has no release"},
		{"a cut connection", func(r *standinRelease) {
			r.serveArchive = answer(200, half, "Content-Length", fmt.Sprint(len(r.archive)))
		}, 1, "cut off after 100 bytes"},
		{"a short file", func(r *standinRelease) { r.serveArchive = answer(200, half) }, 1, "cut off after 100 bytes"},
		{"an endless file", func(r *standinRelease) {
			r.serveArchive = func(w http.ResponseWriter, _ *http.Request) {
				for err := error(nil); err == nil; {
					_, err = w.Write(good.archive)
				}
			}
		}, 1, "sent more than"},
		{"a huge file", func(r *standinRelease) { r.listedSize = 1 << 30 }, 1, "at most 256 MiB"},
		{"the primary rate limit", func(r *standinRelease) {
			r.serveListing = answer(403, `{"message": "API rate limit exceeded"}`, "x-ratelimit-remaining", "0", "x-ratelimit-reset", reset)
		}, 1, "rate limit for your address is used up; try again in "},
		{"a secondary rate limit", func(r *standinRelease) { r.serveArchive = answer(429, "", "retry-after", "120") }, 1, "try again in 2 min"},
		{"a server error", func(r *standinRelease) { r.serveListing = answer(502, "") }, 1, "502 Bad Gateway"},
		{"a login page", func(r *standinRelease) { r.serveListing = answer(200, "<html>") }, 1, "did not answer with a release"},
		{"no binary", func(r *standinRelease) { *r = u.release(r.tag, nil) }, 1, "holds no paddock binary"},
		{"a binary that does not run", func(r *standinRelease) { *r = u.release(r.tag, []byte("\x7fELF")) }, 1, "does not work here"},
		{"a binary of another version", func(r *standinRelease) { *r = u.release(r.tag, tinyPaddock("v0.9.0")) }, 1, "says that it is v0.9.0"},
	} {
		t.Log(c.name)
		release := good
		c.spoil(&release)
		u.publish(release)
		contains(t, u.installed(c.code, "update").all(), c.says)
		equal(t, "it is the old binary", u.isOriginal(), true)
		u.wantNothingBesideIt()
	}
	u.publish(good)
	equal(t, "the old binary can still update", u.report("update").Updated, true)
}

func TestAKilledUpdateLeavesAWholeBinary(t *testing.T) {
	u := newUpdateWorld(t, "")
	// The padding makes the download and the write take a while. Asked for its version, it kills the update if it is told to.
	binary := slices.Concat([]byte("#!/bin/sh\n[ -z \"$KILL\" ] || kill -9 $PPID\n"), tinyPaddock("v1.1.0"), bytes.Repeat([]byte("\n"), 4<<20))
	release := u.release("v1.1.0", binary)

	downloading := make(chan struct{})
	stalled := release
	stalled.serveArchive = func(w http.ResponseWriter, r *http.Request) {
		_, _ = w.Write(release.archive[:1<<20])
		close(downloading)
		<-r.Context().Done()
	}
	u.publish(stalled)
	first := u.start(u.binary, "update")
	select {
	case <-downloading:
	case <-first.done:
		t.Fatal(first.text())
	}
	contains(t, u.installed(3, "update").stderr, "another `paddock update`")
	first.signal(syscall.SIGKILL)
	first.wait()
	equal(t, "after a kill in the download, it is the old binary", u.isOriginal(), true)

	u.publish(release)
	equal(t, "the exit code", u.with("KILL=1").start(u.binary, "update").wait(), -1)
	equal(t, "after a kill just before the rename, it is the old binary", u.isOriginal(), true)

	began := time.Now()
	u.installed(0, "update")
	whole := time.Since(began)
	u.wantNothingBesideIt()

	// These sleeps pick the instants, and wait for nothing.
	const instants = 16
	for i := range instants {
		u.install("bin")
		running := u.start(u.binary, "update")
		time.Sleep(whole * time.Duration(i+1) / instants)
		_ = running.cmd.Process.Kill()
		running.wait()
		if u.isOriginal() {
			continue
		}
		if now, err := os.ReadFile(u.binary); !bytes.Equal(now, binary) {
			t.Fatalf("after a kill at %d/%d of an update the binary has %d bytes: %v", i+1, instants, len(now), err)
		}
	}
	u.install("bin")
	u.installed(0, "update")
	u.wantNothingBesideIt()
}

func TestASlowUpdateDoesNotUndoALaterOne(t *testing.T) {
	u := newUpdateWorld(t, "")
	later := u.in("later")
	later.write("script", string(tinyPaddock("v1.2.0")))
	later.shell("cp script paddock; chmod +x paddock")
	release := u.release("v1.1.0", tinyPaddock("v1.1.0"))
	listing := u.listing(release)
	release.serveListing = func(w http.ResponseWriter, _ *http.Request) {
		_ = os.Rename(later.path("paddock"), filepath.Join(u.root, "bin", "paddock"))
		_ = json.NewEncoder(w).Encode(listing)
	}
	u.publish(release)
	contains(t, u.installed(3, "update").stderr, "has become v1.2.0")
	contains(t, u.installed(0, "version").stdout, "v1.2.0")
}

func TestUpdateLeavesWhatIsNotItsToReplace(t *testing.T) {
	u := newUpdateWorld(t, "")
	u.publish(u.release("v1.1.0", tinyPaddock("v1.1.0")))
	for _, args := range [][]string{{"update"}, {"update", "--check"}} {
		contains(t, u.exits(3, args...).stderr, "has no key", "go install")
	}
	u.install("brew/Cellar/paddock/1.0.0/bin")
	contains(t, u.installed(3, "update").stderr, "belongs to Homebrew", "brew upgrade paddock")

	u.install("usr/bin")
	tools := u.in("tools")
	u.world = u.with("PATH=" + tools.dir)
	query := func(program, script string) {
		tools.write("script", "#!/bin/sh\n"+script)
		tools.shell("cp script " + program + "; chmod +x " + program)
	}
	query("dpkg-query", "exit 2")
	contains(t, u.installed(1, "update").stderr, "cannot tell whether dpkg owns")
	query("dpkg-query", `[ "$*" = "--search $WORLD/usr/bin/paddock" ]`)
	contains(t, u.installed(3, "update").stderr, "belongs to dpkg", "dpkg -i")
	query("dpkg-query", "exit 1")
	query("rpm", `[ "$*" = "--query --file $WORLD/usr/bin/paddock" ]`)
	contains(t, u.installed(3, "update").stderr, "belongs to rpm", "rpm -U")
	equal(t, "requests", u.requests.Load(), 0)

	equal(t, "the manager", api.Value(u.report("update", "--check").ManagedBy), "rpm")
	if text := u.installed(0, "update", "--check").stdout; !strings.HasPrefix(text, "paddock v1.1.0 is out, and this is v1.0.0; run `sudo rpm -U`") {
		t.Errorf("the check says %q", text)
	}

	query("rpm", "exit 1")
	if os.Geteuid() != 0 {
		folder := filepath.Dir(u.binary)
		must(t, os.Chmod(folder, 0o555))
		defer func() { _ = os.Chmod(folder, 0o755) }()
		contains(t, u.installed(1, "update").stderr, "cannot write to "+folder, "sudo")
	}
	equal(t, "it is the old binary", u.isOriginal(), true)
}
