package main

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

const withData = `
processes:
  store:
    command: cat "$DATA_DIR/seed" >> seen; exec fixture serve
    port: auto
    scheme: grpc
    data: true
    setup: echo setup >> runs; echo one > "$DATA_DIR/seed"
  app: {command: fixture serve, port: auto, env: {STORE: '${{ store.url }}', FILES: '${{ store.data }}'}}
check:
  - {needs: [store], env: {FILES: '${{ store.data }}'}, run: 'test "$(ls "$FILES")" = seed && echo spoilt > "$FILES/seed"'}
`

func TestDataOutlastsDownAndGoesWithDeleteData(t *testing.T) {
	w := newWorld(t, withData)
	w.with("DATA_DIR=/the/callers").run("up", "-d")
	files := w.variable("store", "DATA_DIR")
	equal(t, "what refers to it", w.variable("app", "FILES"), files)
	equal(t, "its url", w.variable("app", "STORE"), fmt.Sprint("grpc://localhost:", w.port("store")))
	equal(t, "its being a link", w.resource("store").URL, nil)
	must(t, os.WriteFile(filepath.Join(files, "mine"), make([]byte, 3000), 0o600))

	w.run("check")
	w.run("down")
	w.run("up", "-d")
	equal(t, "what each start saw, the check's too", w.read("seen"), "one\none\none\n")
	equal(t, "the setups, for the project and for the check", w.read("runs"), "setup\nsetup\n")

	// A lost record hides nothing.
	must(t, os.WriteFile(filepath.Join(files, "..", "record.json"), []byte(`{"vers`), 0o600))
	contains(t, w.run("down", "--delete-data", "--yes").stderr, "store", "2.9 KiB")
	equal(t, "it is left", exists(files), false)
	w.run("up", "-d")
	equal(t, "the setups", strings.Count(w.read("runs"), "setup"), 3)
}

func TestAFailedSetupKeepsNothingAndIsNotRepeatedUnasked(t *testing.T) {
	w := newWorld(t, `
processes:
  store: {command: 'ls "$DATA_DIR" > seen; exec sleep 600', data: true, setup: 'echo x >> runs; touch "$DATA_DIR/$(wc -l < runs)"; cat go-on'}
`)
	contains(t, w.exits(1, "up", "-d").stderr, "store crashed: its setup exited with code 1: cat: go-on: No such file", "not kept")
	equal(t, "the runs", w.read("runs"), "x\n")
	w.write("go-on", "")
	w.run("up", "-d")
	w.eventually("it lists only what the second run made", func() bool { return w.read("seen") == "2\n" })
}

// PADDOCK_TEST_SETUP_ROUNDS sets how many kills there are.
func TestSetupIsWholeOrAbsentWhateverIsKilled(t *testing.T) {
	w := newWorld(t, `
processes:
  store:
    command: cat "$DATA_DIR/rows" > seen; exec fixture serve
    port: auto
    data: true
    setup: for i in 1 2 3 4 5 6 7 8; do echo $i >> "$DATA_DIR/rows"; sleep 0.01; done
`)
	random := rand.New(rand.NewPCG(1, 1))
	for round := range cmp.Or(atoi(os.Getenv("PADDOCK_TEST_SETUP_ROUNDS")), 6) {
		up := w.start("paddock", "up", "-d")
		w.eventually("the setup has begun", func() bool { return len(w.processes("/bin/sh -c for")) > 0 || !up.running() })
		time.Sleep(time.Duration(random.IntN(130)) * time.Millisecond)
		kill(w.processes([]string{"paddock serve", "/bin/sh -c for", "paddock up"}[round%3])...)
		if up.wait() != 0 {
			w.run("up", "-d")
		}
		equal(t, fmt.Sprint("the rows in round ", round), strings.ReplaceAll(w.read("seen"), "\n", ""), "12345678")
		w.run("down", "--delete-data", "--yes")
	}
}

func TestAProjectHasPresetsOfItsOwn(t *testing.T) {
	w := newWorld(t, `
env: {SHARED: x}
processes:
  search: {uses: ./presets/search.yaml, with: {indexes: [a, b c]}, env: {MINE: mine}}
  app: {command: fixture serve, port: auto, env: {URL: '${{ search.url }}'}}
`)
	w.write("presets/search.yaml", `
with: {indexes: [], size: 1}
inherit: false
command: fixture serve
port: auto
data: true
login: {user: me, database: '${{ with.indexes }}'}
env: {OWN_PORT: '${{ self.port }}'}
ready: {reply: {send: "GET / HTTP/1.0\r\n\r\n", match: 200 OK}}
`)
	w.run("up", "-d", "--watch")
	port, password := w.port("search"), w.variable("search", "LOGIN_PASSWORD")
	equal(t, "its url", w.variable("app", "URL"), fmt.Sprintf("http://me:%s@localhost:%d/a", password, port))
	for name, want := range map[string]string{"WITH_INDEXES": "a\nb c", "WITH_SIZE": "1", "MINE": "mine", "SHARED": "<unset>", "OWN_PORT": fmt.Sprint(port)} {
		equal(t, name, w.variable("search", name), want)
	}

	first := w.pid("search")
	w.write("presets/search.yaml", strings.Replace(w.read("presets/search.yaml"), "size: 1", "size: 2", 1))
	w.awaitNewPID("search", first)
	equal(t, "a saved preset's option", w.variable("search", "WITH_SIZE"), "2")
}
