package main

import (
	"bufio"
	"context"
	"crypto/tls"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/coder/websocket"
	"github.com/paddock-run/paddock/internal/core/api"
)

const named = "name: Shop\nprocesses:\n  web: {command: fixture serve, port: auto, hostname: true}\n"

// proxyFixtures are what `fixture serve` has for the tests of hostnames.
var proxyFixtures = map[string]http.HandlerFunc{
	"/request": func(w http.ResponseWriter, r *http.Request) {
		_, _ = fmt.Fprint(w, r.Host, " ", r.URL.RawQuery)
		for _, name := range []string{"For", "Host", "Proto"} {
			_, _ = fmt.Fprint(w, " ", r.Header.Get("X-Forwarded-"+name))
		}
	},
	"/folder": func(w http.ResponseWriter, _ *http.Request) {
		dir, _ := os.Getwd()
		_, _ = fmt.Fprint(w, filepath.Base(dir))
	},
	// This answers each line before the next has come.
	"/lines": func(w http.ResponseWriter, r *http.Request) {
		control := http.NewResponseController(w)
		_ = control.EnableFullDuplex()
		for lines := bufio.NewScanner(r.Body); lines.Scan(); _ = control.Flush() {
			_, _ = fmt.Fprintln(w, "got", lines.Text())
		}
	},
	"/socket": func(w http.ResponseWriter, r *http.Request) {
		if socket, err := websocket.Accept(w, r, nil); err == nil {
			kind, message, _ := socket.Read(r.Context())
			_ = socket.Write(r.Context(), kind, append(message, '!'))
			_ = socket.Close(websocket.StatusNormalClosure, "")
		}
	},
}

// localClient resolves every name to this machine, as browsers do those under .localhost.
func localClient(config *tls.Config) *http.Client {
	dial := func(ctx context.Context, network, address string) (net.Conn, error) {
		_, port, _ := net.SplitHostPort(address)
		return new(net.Dialer).DialContext(ctx, network, "127.0.0.1:"+port)
	}
	return &http.Client{Transport: &http.Transport{DialContext: dial, TLSClientConfig: config, ForceAttemptHTTP2: true, DisableKeepAlives: true}}
}

func (w *world) publicURL(id string) string {
	w.t.Helper()
	return api.Value(w.resource(id).PublicURL)
}

// visit returns the status and the body, or the error. headers are names and values in turn.
func visit(address string, headers ...string) string {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	request, _ := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	response, err := localClient(nil).Do(request)
	if err != nil {
		return err.Error()
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	return strings.TrimSpace(fmt.Sprint(response.StatusCode, " ", string(body)))
}

func portOfURL(address string) string { return address[strings.LastIndexByte(address, ':')+1:] }
