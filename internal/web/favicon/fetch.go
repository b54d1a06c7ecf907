package favicon

import (
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"mime"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html"
)

const (
	pageLimit, iconLimit = 512 << 10, 256 << 10
	mostLinks            = 4
)

// fetch asks a service for its icon as a browser does, and returns it as a data URL.
// It connects to the service's own listeners and to nothing else.
func fetch(ctx context.Context, listeners []netip.AddrPort, port int) string {
	client := &http.Client{Transport: &http.Transport{DisableKeepAlives: true, DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
		target, ok := ownListener(listeners, address)
		if !ok {
			return nil, fmt.Errorf("%s is not this service's", address)
		}
		return new(net.Dialer).DialContext(ctx, network, target.String())
	}}}
	root := fmt.Sprintf("http://localhost:%d/", port)
	for _, link := range append(declaredIcons(ctx, client, root), root+"favicon.ico") {
		if strings.HasPrefix(link, "data:image/") && len(link) <= iconLimit {
			return link
		} else if icon := download(ctx, client, link); icon != "" {
			return icon
		}
	}
	return ""
}

// ownListener resolves no name, so that no link or redirect leads off this machine.
func ownListener(listeners []netip.AddrPort, address string) (netip.AddrPort, bool) {
	host, port, _ := net.SplitHostPort(address)
	if ip, _ := netip.ParseAddr(host); host != "localhost" && !ip.IsLoopback() {
		return netip.AddrPort{}, false
	}
	for _, listener := range listeners {
		switch ip := listener.Addr().Unmap(); {
		case strconv.Itoa(int(listener.Port())) != port:
		case ip.IsLoopback():
			return listener, true
		case ip == netip.IPv4Unspecified():
			return netip.AddrPortFrom(netip.AddrFrom4([4]byte{127, 0, 0, 1}), listener.Port()), true
		case ip == netip.IPv6Unspecified():
			return netip.AddrPortFrom(netip.IPv6Loopback(), listener.Port()), true
		}
	}
	return netip.AddrPort{}, false
}

func get(ctx context.Context, client *http.Client, link, accept string) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, link, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Accept", accept)
	request.Header.Set("User-Agent", "paddock (favicon)")
	return client.Do(request)
}

func declaredIcons(ctx context.Context, client *http.Client, page string) (links []string) {
	response, err := get(ctx, client, page, "text/html")
	if err != nil {
		return nil
	}
	defer response.Body.Close()
	for tokens := html.NewTokenizer(io.LimitReader(response.Body, pageLimit)); len(links) < mostLinks && tokens.Next() != html.ErrorToken; {
		token, attributes := tokens.Token(), map[string]string{}
		for _, attribute := range token.Attr {
			attributes[attribute.Key] = strings.TrimSpace(attribute.Val)
		}
		if token.Type == html.TextToken || token.Data != "link" || !slices.Contains(strings.Fields(strings.ToLower(attributes["rel"])), "icon") {
			continue
		}
		if href := attributes["href"]; strings.HasPrefix(href, "data:") {
			links = append(links, href)
		} else if relative, err := url.Parse(href); err == nil {
			links = append(links, response.Request.URL.ResolveReference(relative).String())
		}
	}
	return links
}

func download(ctx context.Context, client *http.Client, link string) string {
	response, err := get(ctx, client, link, "image/*")
	if err != nil {
		return ""
	}
	defer response.Body.Close()
	image, err := io.ReadAll(io.LimitReader(response.Body, iconLimit+1))
	// A dev server answers any path with its page, so the bytes decide. Only SVG cannot be told from them.
	kind := http.DetectContentType(image)
	if claimed, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type")); claimed == "image/svg+xml" {
		kind = claimed
	}
	if err != nil || response.StatusCode != http.StatusOK || len(image) > iconLimit || !strings.HasPrefix(kind, "image/") {
		return ""
	}
	return "data:" + kind + ";base64," + base64.StdEncoding.EncodeToString(image)
}
