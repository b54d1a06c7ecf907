package main

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"aead.dev/minisign"

	"github.com/paddock-run/paddock/internal/base/signature"
)

var releaseKeys = sync.OnceValues(func() (minisign.PublicKey, minisign.PrivateKey) {
	public, secret, _ := minisign.GenerateKey(rand.Reader)
	return public, secret
})

// releases stands in for GitHub. It is over its rate limit until it has files.
type releases struct {
	*httptest.Server
	requests atomic.Int32
	files    atomic.Pointer[map[string]string]
}

func newReleases(t *testing.T) *releases {
	r := &releases{}
	r.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		r.requests.Add(1)
		if files := r.files.Load(); files != nil {
			fmt.Fprint(w, (*files)[request.URL.Path])
		} else {
			w.WriteHeader(http.StatusTooManyRequests)
		}
	}))
	t.Cleanup(r.Close)
	return r
}

// publish releases a v1.1.0 that only says its version.
func (d *desktop) publish() {
	d.write("new/paddock", "#!/bin/sh\necho '{\"version\": \"v1.1.0\"}'\n")
	archive, err := d.command("tar", "cz", "new").Output()
	must(d.t, err)
	name := "paddock_1.1.0_linux_" + runtime.GOARCH + ".tar.gz"
	_, secret := releaseKeys()
	signed, err := signature.Sign(secret, signature.Subject{File: name, Version: "1.1.0"}, bytes.NewReader(archive))
	must(d.t, err)
	asset := func(name string, size int) string {
		return fmt.Sprintf(`{"name": %q, "state": "uploaded", "size": %d, "browser_download_url": "%s/%[1]s"}`, name, size, d.releases.URL)
	}
	d.releases.files.Store(&map[string]string{
		"/releases/latest":      `{"tag_name": "v1.1.0", "assets": [` + asset(name, len(archive)) + "," + asset(name+".minisig", len(signed)) + "]}",
		"/" + name:              string(archive),
		"/" + name + ".minisig": string(signed),
	})
}

func TestItOffersAnUpdateOnceChecksAreOn(t *testing.T) {
	d := newDesktop(t)
	// The update must not replace the paddock of the other tests.
	d.programs = d.root + "/installed"
	must(t, d.command("cp", "-r", programs, d.programs).Run())
	tray := d.startTray()
	d.await("(Nothing is running)", "Turn on update checks")
	if asked := d.releases.requests.Load(); asked != 0 {
		t.Fatalf("%d requests before checks were turned on", asked)
	}
	d.click("Turn on update checks")
	d.eventually("the menu says why the check failed", func() bool { return strings.Contains(fmt.Sprint(d.menu()), "rate limit") })
	d.click("Quit")
	must(t, tray.Wait())

	// The next tray remembers the choice.
	d.publish()
	d.startTray()
	d.await("(Nothing is running)")
	d.awaitNotification(1, "Paddock v1.1.0 is out", "v1.0.0")
	d.click("Update paddock to v1.1.0")
	d.awaitNotification(2, "Paddock is now v1.1.0")
	if got := d.paddock("version"); !strings.Contains(got, "v1.1.0") {
		t.Errorf("the version is %s", got)
	}
	d.eventually("the offer is gone", func() bool {
		menu := d.menu()
		return menu["Quit"] != 0 && !strings.Contains(fmt.Sprint(menu), "Updat")
	})
	d.click("Turn off update checks")
	d.await("Turn on update checks")
	if saved := d.read("data/tray.json"); !strings.Contains(saved, "false") {
		t.Errorf("the next tray would read %s", saved)
	}
}
