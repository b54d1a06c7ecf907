//go:build unix

package main

import (
	"fmt"
	"net/url"
	"os/exec"
	"strings"

	"github.com/paddock-run/paddock/internal/testbed/oracle"
)

const (
	// The process is never started, and only hands the test an address.
	storeClient = "  client: {command: 'true', enabled: false, env: {URL: '${{ store.url }}'}}\n"

	faultCluster = "postgres:\n  store: {databases: {shop: {init: [ledger.sql]}}, settings: {shared_buffers: 8MB}}\nprocesses:\n" + storeClient
	// With the default, redis itself may answer before it has written, while a sync is slow.
	faultRedis = "processes:\n  store: {uses: redis, max_restarts: 1000, with: {config: [appendfsync no]}}\n" + storeClient
)

// newStore returns a server with an empty ledger.
func newStore(f *faults, keeps, program, client string) *resident {
	f.write("ledger.sql", "create table ledger (n bigint);")
	return &resident{id: "store", keeps: keeps, program: program, ledger: oracle.NewLedger(oracle.Store{Client: client})}
}

func newCluster(f *faults) *resident {
	return newStore(f, "clusters", "postgres -D", needPostgres(f.t).Program("psql"))
}

func newRedis(f *faults) *resident {
	need(f.t, "redis-server")
	return newStore(f, "data", "redis-server", "")
}

// ledger returns that of the stack's first resident, and asks for its address if that is not known.
func (s *stack) ledger() *oracle.Ledger {
	ledger := s.residents[0].ledger
	if ledger.Store.URL == nil {
		address, err := url.Parse(strings.TrimSpace(s.run("exec", "client", "--", "printenv", "URL").stdout))
		must(s.t, err)
		ledger.Store.URL = address
	}
	return ledger
}

// whileWriting writes to the main checkout's store for as long as work takes.
func (f *faults) whileWriting(work func()) {
	// The writer has an address of its own, since a round may learn a new one.
	ledger := *f.stacks[0].ledger()
	address := *ledger.Store.URL
	ledger.Store.URL = &address
	stop := ledger.KeepWriting()
	defer func() { f.count["acknowledged writes"] += stop() }()
	work()
}

// underWrites has a round run while the store is written to, and then looks for each write that was acknowledged.
func (f *faults) underWrites(round func()) func() {
	return func() {
		f.whileWriting(round)
		f.holds(f.stacks[0].ledger().Check())
	}
}

func beginClusters(f *faults) func() {
	f.settleIn(newCluster(f))
	f.write("paddock.yaml", faultCluster)
	size := 8
	edit := func(s *stack) {
		// This setting takes a restart.
		f.edit(fmt.Sprintf(" %dMB", size), fmt.Sprintf(" %dMB", size^1))
		size ^= 1
		touch(s.residents...)
		f.note("edits")
		f.up(s)
	}
	return f.underWrites(f.mixedRound(edit))
}

func beginPresets(f *faults) func() {
	need(f.t, "memcached")
	f.settleIn(newRedis(f), &resident{id: "cache", folder: f.in("project/cache").dir, program: "memcached"})
	f.write("paddock.yaml", faultRedis+"  cache: {uses: memcached, dir: cache, max_restarts: 1000}\n")
	return f.underWrites(f.mixedRound())
}

// beginMariaDB is a world apart, since that server takes seconds to set up.
func beginMariaDB(f *faults) func() {
	needPreset(f.t, "mariadb")
	needPreset(f.t, "nats")
	client, err := exec.LookPath("mariadb")
	if err != nil {
		f.t.Skip("missing program: mariadb")
	}
	f.settleIn(newStore(f, "data", "mariadbd", client), &resident{id: "queue", keeps: "data", program: "nats-server"})
	f.write("paddock.yaml", "processes:\n"+storeClient+`
  store: {uses: mariadb, max_restarts: 1000, with: {databases: [shop], init: [ledger.sql]}}
  queue: {uses: nats, max_restarts: 1000}
`)
	return f.underWrites(f.mixedRound())
}
