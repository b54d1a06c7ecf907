package main

import (
	"cmp"
	"fmt"
	"log"
	"maps"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/paddock-run/paddock/internal/base/program"
	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/spec"
)

// A presetTrial has scripts in which a real client writes and reads a value through $URL.
type presetTrial struct{ with, write, read string }

const (
	// mysqlClient parses the URL as an application would, and passes the password as one should.
	mysqlClient = `u=${URL#mysql://}; login=${u%@*}; at=${u#*@}; address=${at%/*}; MYSQL_PWD=${login#*:} CLIENT -h ${address%:*} -P ${address#*:} -u ${login%:*} -N ${at#*/} -e `
	memcache    = `/usr/bin/python3 -c 'import os, pymemcache; c = pymemcache.Client(os.environ["URL"].split("//")[1], default_noreply=False); `
)

func sqlTrial(client string) presetTrial {
	run := strings.Replace(mysqlClient, "CLIENT", client, 1)
	return presetTrial{
		with:  "{user: app, databases: [orders, 'o`dd'], init: [first.sql]}",
		write: run + "'use `o``dd`; insert into orders.t values (\"kept\")'", read: run + `'select * from t'`,
	}
}

var presetTrials = map[string]presetTrial{
	"redis":     {write: `redis-cli -u "$URL" set k kept`, read: `redis-cli -u "$URL" get k`},
	"valkey":    {write: `valkey-cli -u "$URL" set k kept`, read: `valkey-cli -u "$URL" get k`},
	"mariadb":   sqlTrial("mariadb"),
	"mysql":     sqlTrial("mysql"),
	"memcached": {write: memcache + `c.set("k", "kept")'`, read: memcache + `print(c.get("k"))'`},
	"nats":      {write: "fixture nats put kept", read: "fixture nats get"},
}

// natsClient keeps one value in a JetStream bucket.
func natsClient(args []string) {
	conn, err := nats.Connect(os.Getenv("URL"))
	if err != nil {
		log.Fatal(err)
	}
	streams, _ := conn.JetStream()
	bucket, err := streams.CreateKeyValue(&nats.KeyValueConfig{Bucket: "b"})
	if err != nil {
		log.Fatal(err)
	}
	if args[0] == "put" {
		if _, err := bucket.PutString("k", args[1]); err != nil {
			log.Fatal(err)
		}
	} else if entry, err := bucket.Get("k"); err == nil {
		fmt.Println(string(entry.Value()))
	}
	os.Exit(0)
}

// needPreset returns the folder of a preset's server.
func needPreset(t *testing.T, name string) string {
	t.Helper()
	file, _ := spec.Parse("", []byte("processes: {a: {uses: "+name+"}}"))
	find := file.Resources[0].Process.Find
	dir, found := program.Find(find.Program, os.Getenv("PATH"), find.In, find.Except)
	if !found {
		t.Skipf("missing program: %s", find.Program)
	}
	return dir
}

// newPresetWorld has the preset as server, and a process named client with its URL.
func newPresetWorld(t *testing.T, name string) *world {
	trial, dir := presetTrials[name], needPreset(t, name)
	if name == "memcached" && exec.Command("/usr/bin/python3", "-c", "import pymemcache").Run() != nil {
		t.Skip("missing program: pymemcache")
	}
	w := newWorld(t, fmt.Sprintf(`
processes:
  server: {uses: %s, with: %s}
  client: {command: 'true', enabled: false, path: [%[3]q], env: {URL: '${{ server.url }}'}}
check:
  - {needs: [server], path: [%[3]q], env: {URL: '${{ server.url }}'}, run: %q}
`, name, cmp.Or(trial.with, "{}"), dir, "("+trial.read+") > checked && ("+strings.ReplaceAll(trial.write, "kept", "spoilt")+")"))
	w.write("first.sql", "create table t (v text);")
	return w
}

func (w *world) asClient(script string) string {
	w.t.Helper()
	return w.run("exec", "client", "--", "sh", "-c", script).stdout
}

func TestPresets(t *testing.T) {
	t.Parallel()
	equal(t, "the presets that are tried", fmt.Sprint(slices.Sorted(maps.Keys(presetTrials))), fmt.Sprint(spec.Presets()))
	for name, trial := range presetTrials {
		t.Run(name, func(t *testing.T) {
			w := newPresetWorld(t, name)
			w.run("up", "-d")
			w.wantNoDiff()
			w.asClient(trial.write)

			address, err := url.Parse(strings.TrimSpace(w.asClient(`echo "$URL"`)))
			must(t, err)
			listeners, _ := probes.Listeners(w.port("server"))
			equal(t, "where it listens", fmt.Sprint(len(listeners), " ", listeners[0].Address), "1 127.0.0.1")
			if password, has := address.User.Password(); has {
				for _, p := range w.processes("") {
					lacks(t, strings.Join(probes.CommandLine(p.PID), " "), password)
				}
			}

			w.run("check")
			lacks(t, w.read("checked"), "kept")
			contains(t, w.asClient(trial.read), "kept")
			lacks(t, w.run("down").stderr, "killing")
			if name == "memcached" {
				return
			}
			w.run("up", "-d")
			kept := w.asClient(trial.read)
			contains(t, kept, "kept")
			lacks(t, kept, "spoilt")
			contains(t, w.run("down", "--delete-data", "--yes").stderr, "server", "B)")
			left, _ := filepath.Glob(filepath.Join(w.data, "data", "*"))
			equal(t, "what is left", len(left), 0)
		})
	}
}
