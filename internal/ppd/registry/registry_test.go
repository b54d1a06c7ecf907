package registry

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/paddock-run/paddock/internal/base/tool"
)

func TestOverviewLint(t *testing.T) {
	for text, want := range map[string]string{
		"# Notes for Paseo\n\nSee [it](https://example.com/a \"A\"), [up](#notes) and <https://example.com>.": "",
		"## Use MCP, APIs, GitHub, Oauth2, `Code` and Claude's tools as I do":                                 "",
		"Write `<View>` or `[a](b)`, and npm is fine; a < b > c.\n[^1]: note":                                 "",
		"````md\n```\n# Install\n```\n<b>\n````\n~~~\n[a](b)\n~~~":                                            "",
		"\uFEFF \n":                                 "error 1",
		"a\nb \u2014 c":                             "warn 2",
		"```sh\nNPM  i x\n<!-- c -->\n```":          "error 2, warn 3",
		"paseo plugin install x\nbun add y":         "warn 1, warn 2",
		"a\nEach paseo plugin added here":           "error 2",
		"Skip npm\r\n  install.\n\nnpm\u00a0i\n<b>": "error 1, error 4, warn 5",
		"The npm installer":                         "error 1",
		"npm is here, as is `npm i`":                "warn 1",
		"![](https://img.shields.io/a)":             "warn 1",
		"```\n```\r\na<br/>":                        "warn 3",
		"![a](a.png) [b](http://example.com)":       "warn 1, warn 1",
		"[a]: docs/a.md":                            "warn 1",
		"## Change log ##\r\n# LICENCE":             "warn 1, warn 2",
		"## How It Works":                           "warn 1",
	} {
		var got []string
		for _, finding := range lintOverview(text) {
			got = append(got, finding.Level+" "+strings.Split(finding.Message, ":")[1])
		}
		if strings.Join(got, ", ") != want {
			t.Errorf("%q: got %v, want %q", text, lintOverview(text), want)
		}
	}
}

func TestPrecheck(t *testing.T) {
	type files = map[string]string
	manifest := func(fields string) string {
		return `{"id": "a", "name": "A", "description": "B.", "requirements": {"paseo": ">=0.11.2"}, "media": ["art/a.png"]` + fields + "}"
	}
	with := func(fields string) files { return files{"paseo-plugin.json": manifest(", " + fields)} }
	locked := func(lock string) files {
		f := with(`"build": [["npm", "ci", "--omit=dev", "--ignore-scripts"]]`)
		f["package.json"], f["package-lock.json"] = `{"version": "1.0.0", "dependencies": {"ms": "^2"}}`, lock
		return f
	}
	for _, c := range []struct {
		want  string
		files files
	}{
		{"", nil},
		{"error manifest", files{"paseo-plugin.json": ""}},
		{"error manifest", files{"paseo-plugin.json": "{"}},
		{"error package", files{"package.json": "[]"}},
		{"error manifest, warn manifest, warn manifest, warn media", files{"paseo-plugin.json": `{"id": "a"}`}},
		{"", with(`"media": ["https://example.com/a.MP4?b=.svg", "art/a.png"], "icon": "art/a.png"`)},
		{"error media, error media, error icon", with(`"media": ["art/./a.png", "art//a.png"], "icon": "./art/a.png"`)},
		{"error media, error manifest", with(`"requirements": {"paseo": "~0.10.1"}`)},
		{"warn media", files{"paseo-plugin.json": `{"id": "a", "description": "B.", "requirements": {"paseo": ">=0.10.0"}}`}},
		{"error media, warn media", with(`"media": "art/a.png"`)},
		{"error media", with(`"media": ["art/a.png", "https://example.com/a.svg"]`)},
		{"error media", with(`"media": ["http://example.com/a.png"]`)},
		{"error media", with(`"media": ["https://example.com/a.webm"]`)},
		{"error media, error media, error media, error media", with(`"media": ["art\\a.png", "/a.png", "../a.png", "gone.png"]`)},
		{"error icon", with(`"icon": "OVERVIEW.md"`)},
		{"error icon", with(`"icon": "gone.png"`)},
		{"error icon", with(`"icon": "outside.png"`)},
		{"warn media, warn overview", files{"package.json": `{"files": ["art", "!art/*.png"]}`}},
		{"", files{"package.json": `{"files": ["./art/", "*.md"]}`}},
		{"error build", with(`"build": ["npm ci"]`)},
		{"warn build, warn build, warn build, warn build", with(`"build": [["npm", "i"], ["npm", "ci"], ["/bin/sh", "x"]]`)},
		{"error build, error lockfile", files{"package.json": `{"dependencies": {"ms": "^2"}}`}},
		{"", locked(`{"packages": {"": {"version": "1.0.0", "dependencies": {"ms": "^2"}}}}`)},
		{"warn lockfile", locked(`{"packages": {"": {"version": "0.9.0", "dependencies": {"ms": "^2"}}}}`)},
		{"error lockfile", locked(`{"packages": {"": {"dependencies": {"ms": "^1"}}}}`)},
		{"warn lockfile", locked(`{"lockfileVersion": 1}`)},
		{"error lockfile", locked("<<<<<<<")},
		{"warn overview", files{"OVERVIEW.md": ""}},
		{"warn overview", files{"OVERVIEW.md": "<!-- Describe it -->"}},
		{"error overview", files{"OVERVIEW.md": strings.Repeat("a", maxOverviewBytes+1)}},
	} {
		dir := t.TempDir()
		all := files{"paseo-plugin.json": manifest(""), "OVERVIEW.md": "It works.", "art/a.png": "png"}
		maps.Copy(all, c.files)
		if err := os.Mkdir(filepath.Join(dir, "art"), 0o700); err != nil {
			t.Fatal(err)
		} else if err := os.Symlink(os.Args[0], filepath.Join(dir, "outside.png")); err != nil {
			t.Fatal(err)
		}
		maps.DeleteFunc(all, func(_, text string) bool { return text == "" })
		for name, text := range all {
			if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		var got []string
		findings := Precheck(t.Context(), tool.Shell{Dir: dir, Env: []string{"PATH=" + dir}})
		for _, finding := range findings {
			if finding.Level != OK && finding.Area != AreaGit {
				got = append(got, finding.Level+" "+finding.Area)
			}
		}
		if strings.Join(got, ", ") != c.want {
			t.Errorf("%.200v: want %q, got\n%s", c.files, c.want, findings)
		}
	}
}

func TestRemotesHaveOneForm(t *testing.T) {
	for _, remote := range []string{
		"https://github.com/Ann/Notes", "git+https://github.com/ann/notes.git", "git@github.com:ann/notes.git", "https://github.com/ann/notes.git/",
		"git+ssh://git@github.com/ann/notes", "ssh://git@ssh.github.com:443/ann/notes.git", "https://ann:p@ss@github.com/ann/notes",
	} {
		if got := normalize(remote); got != github+"ann/notes" {
			t.Errorf("%s: got %s", remote, got)
		}
	}
	for _, remote := range []string{"", "../github.com/ann/notes", "https://notgithub.com/ann/notes", "git@example.com:ann/notes"} {
		if owner := githubOwner(normalize(remote)); owner != "" {
			t.Errorf("%s is taken for %s's on GitHub", remote, owner)
		}
	}
}

func TestOnlyThePinChanges(t *testing.T) {
	for before, want := range map[string]string{
		`{"repository":{"commit":"old"},"artifact":{"tag":"v1","commit":"old"},"n":1.0,"s":"\u00e9<"}`: `{"repository":{"commit":"old"},"artifact":{"tag":"v\"2","commit":"newer"},"n":1.0,"s":"\u00e9<"}`,
		`{"artifact": {"commit": "old", "tag": "v1"}}`:                                                 `{"artifact": {"commit": "newer", "tag": "v\"2"}}`,
		"{\"artifact\": {\r\n\t\"commit\": \"old\"\r\n}}":                                              "{\"artifact\": {\r\n\t\"commit\": \"newer\",\r\n\t\"tag\": \"v\\\"2\"\r\n}}",
		`{"artifact": {}}`: "",
	} {
		if got, err := (record{text: []byte(before)}).pinned("newer", `v"2`); string(got) != want || (err != nil) != (want == "") {
			t.Errorf("%s: got %s, %v", before, got, err)
		}
	}
}
