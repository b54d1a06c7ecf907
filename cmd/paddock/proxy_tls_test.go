package main

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"runtime"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/paddock-run/paddock/internal/base/authority"
	"github.com/paddock-run/paddock/internal/base/browser"
)

func TestTheAuthorityVouchesForLocalhostAlone(t *testing.T) {
	w := newWorld(t, "https: true\n"+named)
	w.run("up", "-d")
	signer, err := authority.Open(w.data)
	must(t, err)
	roots := x509.NewCertPool()
	roots.AddCert(signer.Certificate)
	response, err := localClient(&tls.Config{RootCAs: roots}).Get(w.publicURL("web") + "/request")
	must(t, err)
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	equal(t, "the protocol", response.Proto, "HTTP/2.0")
	contains(t, string(body), "web.shop.localhost", " https")

	for host, accepted := range map[string]bool{"localhost": true, "a.b.localhost": true, "shop.example": false, "notlocalhost": false, "127.0.0.1": false, "::1": false} {
		forged, err := signer.Sign(host)
		must(t, err)
		_, err = forged.Leaf.Verify(x509.VerifyOptions{DNSName: host, Roots: roots})
		equal(t, "whether it is accepted for "+host, err == nil, accepted)
	}
}

func TestChromiumTrustsTheNamesOnceToldTo(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("elsewhere Chromium uses the system's store, which a test must not change")
	}
	need(t, "certutil")
	w := newWorld(t, "https: true\n"+named)
	program, home := needBrowser(t), w.in(".home").dir
	w.run("up", "-d")
	// open returns what comes of each address, in a browser that is started for them.
	open := func(addresses ...string) (results []string) {
		ctx, quit, err := browser.Start(context.Background(), program, chromedp.Env("HOME="+home), chromedp.Flag("host-resolver-rules", "MAP * 127.0.0.1"))
		must(t, err)
		defer quit()
		for _, address := range addresses {
			results = append(results, fmt.Sprint(chromedp.Do(ctx, chromedp.Navigate(address))))
		}
		return results
	}
	contains(t, w.exits(3, "trust", "--browsers-only").stderr, "certutil", "--yes")
	w.run("trust", "--browsers-only", "--yes")

	signer, err := authority.Open(w.data)
	must(t, err)
	addresses := []string{w.publicURL("web") + "/folder"}
	for _, host := range []string{"shop.test", "127.0.0.1"} {
		forged, err := signer.Sign(host)
		must(t, err)
		server := httptest.NewUnstartedServer(http.HandlerFunc(answer))
		server.TLS, server.Config.ErrorLog = &tls.Config{Certificates: []tls.Certificate{*forged}}, log.New(io.Discard, "", 0)
		server.StartTLS()
		defer server.Close()
		addresses = append(addresses, "https://"+host+":"+portOfURL(server.URL)+"/folder")
	}
	results := open(addresses...)
	equal(t, "the error for its own name", results[0], "<nil>")
	contains(t, results[1], "ERR_CERT")
	contains(t, results[2], "ERR_CERT")

	w.run("trust", "--browsers-only", "--remove", "--yes")
	contains(t, open(addresses[0])[0], "ERR_CERT_AUTHORITY_INVALID")
}
