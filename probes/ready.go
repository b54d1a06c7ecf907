package probes

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"
	"syscall"
)

// TCP reports whether host:port accepts a connection. The host localhost
// stands for both loopback families, whatever the hosts file says.
func TCP(ctx context.Context, address string) error {
	conn, err := dial(ctx, "tcp", address)
	if err != nil {
		return fmt.Errorf("%s: %w", address, rootCause(ctx, err))
	}
	return conn.Close()
}

// HTTP reports whether a GET of the URL answers with a status of 200 to 399.
// The error leaves the URL out, since it may hold a secret.
func HTTP(ctx context.Context, address string) error {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return rootCause(ctx, err)
	}
	request.Header.Set("User-Agent", "paddock-probe")
	// Dev servers for single-page applications answer 404 to a request that accepts nothing.
	request.Header.Set("Accept", "*/*")
	transport := verifyingTransport
	if isLoopback(request.URL.Hostname()) {
		transport = loopbackTransport
	}
	// A redirect, say to a login page, is itself the sign of life.
	response, err := (&http.Client{Transport: transport, CheckRedirect: stayHere}).Do(request)
	if err != nil {
		return rootCause(ctx, err)
	}
	_ = response.Body.Close()
	if response.StatusCode >= http.StatusBadRequest {
		return fmt.Errorf("status %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	}
	return nil
}

func stayHere(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }

var (
	verifyingTransport = &http.Transport{DialContext: dial, DisableKeepAlives: true}
	// Dev servers sign their own certificates.
	loopbackTransport = &http.Transport{DialContext: dial, DisableKeepAlives: true, TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}
)

func isLocalhost(host string) bool {
	return host == "localhost" || strings.HasSuffix(host, ".localhost")
}

func isLoopback(host string) bool { return isLocalhost(host) || net.ParseIP(host).IsLoopback() }

func dial(ctx context.Context, network, address string) (net.Conn, error) {
	var dialer net.Dialer
	host, port, err := net.SplitHostPort(address)
	if err != nil || !isLocalhost(host) {
		return dialer.DialContext(ctx, network, address)
	}
	conn, err := dialer.DialContext(ctx, network, "127.0.0.1:"+port)
	if err == nil {
		return conn, nil
	}
	if conn, err := dialer.DialContext(ctx, network, "[::1]:"+port); err == nil {
		return conn, nil
	}
	return nil, err
}

// rootCause cuts "Get …: dial tcp …: connect: connection refused" to its end.
func rootCause(ctx context.Context, err error) error {
	if errno, ok := errors.AsType[syscall.Errno](err); ok {
		return errno
	}
	if errors.Is(ctx.Err(), context.DeadlineExceeded) || errors.Is(err, context.DeadlineExceeded) || errors.Is(err, os.ErrDeadlineExceeded) {
		return errors.New("no answer in time")
	}
	if wrapped, ok := errors.AsType[*url.Error](err); ok {
		return wrapped.Err
	}
	return err
}
