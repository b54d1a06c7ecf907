package release

import (
	"encoding/json"
	"strings"
	"testing"

	npm "github.com/paddock-run/paddock/internal/ppd/manifest"
)

func TestHostedAt(t *testing.T) {
	for url, want := range map[string]string{
		"https://github.com/ann/shop.git":       "github.com ann/shop",
		"https://x:token@git.example/ann/a.js/": "git.example ann/a.js",
		"git@github.com:ann/shop.git":           "github.com ann/shop",
		"ssh://git@git.example:2222/ann/shop":   "git.example ann/shop",
		"work:ann/shop":                         "work ann/shop",
		"../ann/shop.git":                       " ",
		"file:///ann/shop.git":                  " ",
	} {
		if host, path := hostedAt(url); host+" "+path != want {
			t.Errorf("%s: got %q and %q, want %q", url, host, path, want)
		}
	}
}

func TestRegistryFlags(t *testing.T) {
	for config, want := range map[string]string{
		``: "",
		`{"access": "public", "registry": "https://a.example"}`:                        "--registry=https://a.example",
		`{"@ann:registry": "https://b.example", "@bob:registry": "https://c.example"}`: "--@ann:registry=https://b.example",
	} {
		pkg := npm.Package{Name: "@ann/notes", Fields: map[string]json.RawMessage{"publishConfig": []byte(config)}}
		if got := strings.Join(registryFlags(pkg), " "); got != want {
			t.Errorf("%s: got %q, want %q", config, got, want)
		}
	}
}
