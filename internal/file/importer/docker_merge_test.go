package importer

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestAnOverrideGivesWhatOneFileWouldSay(t *testing.T) {
	for name, c := range map[string]struct{ under, over, merged string }{
		"a value is replaced":    {`user: a`, `user: b`, `user: b`},
		"an empty key keeps":     {`user: a`, `user: `, `user: a`},
		"a command is replaced":  {`command: [a, b], entrypoint: [c]`, `command: [d], entrypoint: e`, `command: [d], entrypoint: e`},
		"a list grows":           {`cap_add: [A, B]`, `cap_add: [B, C]`, `cap_add: [A, B, C]`},
		"one value is a list":    {`env_file: a.env, dns: [1.1.1.1]`, `env_file: b.env, dns: 8.8.8.8`, `env_file: [a.env, b.env], dns: [1.1.1.1, 8.8.8.8]`},
		"variables in two forms": {`environment: [A=1, B=2, C=3]`, `environment: {B: x=y, C: , D: 4}`, `environment: [A=1, B=x=y, C, D=4]`},
		"labels by their name":   {`labels: {a: 1, b: 2}`, `labels: [a=3]`, `labels: [a=3, b=2]`},
		"hosts in two forms":     {`extra_hosts: [a=10.0.0.1]`, `extra_hosts: {b: [10.0.0.2, 10.0.0.3]}`, `extra_hosts: [a=10.0.0.1, b=10.0.0.2, b=10.0.0.3]`},
		"a short build":          {`build: ./a`, `build: {target: dev, args: [A=1]}`, `build: {context: ./a, target: dev, args: [A=1]}`},
		"a limit in two forms":   {`ulimits: {nofile: {soft: 1, hard: 2}, nproc: 3}`, `ulimits: {nofile: 4}`, `ulimits: {nofile: 4, nproc: 3}`},
		"networks in two forms":  {`networks: {n: {aliases: [a]}}`, `networks: [n, m]`, `networks: {n: {aliases: [a]}}`},
		"a mount by its target":  {`volumes: ["./a:/x", "./b:/y"]`, `volumes: ["./c:/x:ro"]`, `volumes: ["./c:/x:ro", "./b:/y"]`},
		"a health check": {
			`healthcheck: {test: [CMD, a, b], interval: 1s}`, `healthcheck: {test: [CMD, c]}`, `healthcheck: {test: [CMD, c], interval: 1s}`,
		},
		"needs in two forms": {
			`depends_on: [one]`, `depends_on: {two: {condition: service_completed_successfully}}`,
			`depends_on: {one: {}, two: {condition: service_completed_successfully}}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			file := func(keys string) string {
				return "services: {one: {image: one}, two: {image: two}, web: {image: web, " + keys + "}}\n"
			}
			expectSameImport(t, file(c.merged), "compose.yaml", file(c.under), "compose.override.yaml", file(c.over))
		})
	}
}

func TestAnOverrideFillsAnEmptyService(t *testing.T) {
	const whole = "services: {web: {image: web}}\n"
	expectSameImport(t, whole, "compose.yaml", "services: {web: }\n", "compose.override.yaml", whole)
}

func TestAnOverrideOfAnotherShapeIsRefused(t *testing.T) {
	const under = "services: {web: {image: web, ports: ['80:80'], healthcheck: {test: a}}}\n"
	for over, want := range map[string]string{
		"ports: '81:81'":   "services.web.ports, which is a list",
		"healthcheck: off": "services.web.healthcheck, which is a map",
	} {
		dir := folder(t, "compose.yaml", under, "compose.override.yaml", "services: {web: {"+over+"}}\n")
		_, err := Convert([]string{filepath.Join(dir, "compose.yaml")}, Options{OutputDir: dir})
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", over, err, want)
		}
	}
}

func expectSameImport(t *testing.T, single string, files ...string) {
	t.Helper()
	got, want := convert(t, folder(t, files...), "compose.yaml"), convert(t, folder(t, "compose.yaml", single), "compose.yaml")
	if string(got.Text) != string(want.Text) {
		t.Errorf("got\n%s\nwant\n%s", got.Text, want.Text)
	}
}

func TestShortVolumes(t *testing.T) {
	for text, want := range map[string]volumeEntry{
		"/data":              {Type: volumeMount, Target: "/data"},
		"d:/data":            {Type: volumeMount, Source: "d", Target: "/data"},
		"db:/data:nocopy,ro": {Type: volumeMount, Source: "db", Target: "/data", ReadOnly: true},
		".:/app:cached":      {Type: bindMount, Source: ".", Target: "/app"},
		"~/.ssh:/keys:ro,Z":  {Type: bindMount, Source: "~/.ssh", Target: "/keys", ReadOnly: true, Relabelled: true},
		`C:\src:/app`:        {Type: bindMount, Source: `C:\src`, Target: "/app"},
		":/data":             {},
		"db:/data:ro:more":   {},
	} {
		if got := parseShortVolume(text); got != want {
			t.Errorf("%s: got %+v, want %+v", text, got, want)
		}
	}
}

func TestAHostWithSeveralAddressesKeepsThem(t *testing.T) {
	expectSameImport(t, "services: {web: {image: web, extra_hosts: [b=10.0.0.2, b=10.0.0.3]}}\n",
		"compose.yaml", "services: {web: {image: web, extra_hosts: {b: [10.0.0.2, 10.0.0.3]}}}\n")
}
