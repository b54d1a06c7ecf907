//go:build unix

package main

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/paddock-run/paddock/internal/testbed"
	"github.com/paddock-run/paddock/internal/testbed/oracle"
)

// faultContainer takes its working folder, which is a volume. Seen from outside, a process has the folder's name inside.
const faultContainer = `
containers:
  store:
    image: localhost/box:1
    command: 'trap exit TERM; busybox nc -ll -p 80 -e sh /serve & sleep 1000001 & wait $!; exit 1'
    port: {container: 80}
    workdir: %[1]s
    volumes: {data: %[1]s, ./serve.sh: /serve}
    max_restarts: 1000
`

// serveLedger speaks the oracle's lines.
const serveLedger = `while read -r line; do
  if [ "$line" = all ]; then echo $(cat ledger 2>/dev/null); else echo "$line" >> ledger && echo "$line"; fi
done
`

func beginContainers(f *faults) func() {
	f.world = f.with(testbed.Podman(f.t)...)
	store := &resident{
		id: "store", folder: f.path("inside"), program: "sleep 1", isForwarded: true,
		ledger: oracle.NewLedger(oracle.Store{URL: &url.URL{Scheme: "lines"}}),
	}
	f.settleIn(store)
	f.write("serve.sh", serveLedger)
	f.write("paddock.yaml", fmt.Sprintf(faultContainer, store.folder))
	stranger := f.podman("create", testbed.Image, "sleep", "100")
	f.checks = append(f.checks, func(oracle.Sight) error {
		if all := strings.Fields(f.podman("ps", "--all", "--quiet", "--no-trunc")); len(all) != 2 || !slices.Contains(all, stranger) {
			return fmt.Errorf("the engine has %v, want one container and the stranger %s", all, stranger)
		}
		return nil
	})
	killAttached := func(*stack) {
		attached, _ := oracle.Look(f.root)
		for _, p := range attached.Running("podman run") {
			store.isTouched, store.doomed, f.hasKilledChild = true, append(store.doomed, store.last), true
			f.kill("kills of an attached engine client", p)
		}
	}
	return f.underWrites(f.mixedRound(killAttached, killAttached))
}
