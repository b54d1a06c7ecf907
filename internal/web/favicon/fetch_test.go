package favicon

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"testing"
)

func TestFetch(t *testing.T) {
	const gif, gifURL = "GIF89a", "data:image/gif;base64,R0lGODlh"
	neighbour := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		t.Errorf("another service was asked for %s", r.URL)
	}))
	defer neighbour.Close()

	for name, c := range map[string]struct {
		files map[string]string
		want  string
	}{
		"declared":             {map[string]string{"/": `<LINK REL="Shortcut Icon" href=" img/a.gif ">`, "/img/a.gif": gif}, gifURL},
		"inline":               {map[string]string{"/": `<link rel=icon href="` + gifURL + `">`}, gifURL},
		"by convention":        {map[string]string{"/": `<link rel=icon href=gone.png>`, "/favicon.ico": gif}, gifURL},
		"a page on any path":   {map[string]string{"/favicon.ico": "<!doctype html><title>app</title>"}, ""},
		"too large":            {map[string]string{"/favicon.ico": gif + strings.Repeat(" ", iconLimit)}, ""},
		"a link elsewhere":     {map[string]string{"/": `<link rel=icon href="` + neighbour.URL + `/a.gif">`}, ""},
		"a redirect there":     {map[string]string{"/favicon.ico": neighbour.URL}, ""},
		"inline, but no image": {map[string]string{"/": `<link rel=icon href="data:text/html,hello">`}, ""},
	} {
		service := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if body, found := c.files[r.URL.Path]; !found {
				http.NotFound(w, r)
			} else if strings.HasPrefix(body, "http://") {
				http.Redirect(w, r, body, http.StatusFound)
			} else {
				_, _ = fmt.Fprint(w, body)
			}
		}))
		address := netip.MustParseAddrPort(service.Listener.Addr().String())
		if got := fetch(t.Context(), []netip.AddrPort{address}, int(address.Port())); got != c.want {
			t.Errorf("%s: got %.60q, want %q", name, got, c.want)
		}
		service.Close()
	}
}
