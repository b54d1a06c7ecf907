//go:build unix

package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/paddock-run/paddock/internal/testbed/oracle"
)

const (
	sleepAfter  = 300 * time.Millisecond
	faultSleepy = `
sleep_after: 300ms
processes:
  job: {command: echo ran >> runs, once: true}
  p0: {command: fixture serve & sleep 1000001; exit 1, dir: p0, port: auto, hostname: true}
  p1: {command: sleep 1000001; exit 1, dir: p1, needs: [job]}
  by-hand: {command: sleep 1000001, dir: by-hand, enabled: false}
`
)

// sleepFaults kills the supervisor while a stack falls asleep and wakes.
type sleepFaults struct {
	*faults
	address string
}

func beginSleep(f *faults) func() {
	s := f.settleIn()
	for _, id := range []string{"p0", "p1", "by-hand"} {
		s.residents = append(s.residents, &resident{id: id, folder: f.in("project/" + id).dir, program: "sleep 1"})
	}
	s.residents[0].servers, s.residents[2].isRemoved = 1, true
	// It stays awake until the first round, whose checks allow for sleep.
	f.write("paddock.yaml", strings.Replace(faultSleepy, "300ms", "1h", 1))
	// The job runs before any kill, since one that ends with no supervisor counts as crashed.
	f.run("start", "job")
	sleepy := &sleepFaults{faults: f}
	return func() {
		if f.round == 1 {
			f.write("paddock.yaml", faultSleepy)
			f.run("up", "-d")
			f.run("start", "by-hand")
			f.run("stop", "by-hand")
			sleepy.address = f.publicURL("p0")
		}
		sleepy.fallAsleep(s)
		sleepy.wake(s)
		equal(f.t, "the job's runs", f.read("runs"), "ran\n")
	}
}

// replaceSupervisor kills it at a random instant, and has a command that wakes nothing start the next.
func (f *sleepFaults) replaceSupervisor(within time.Duration) {
	sight := f.look()
	time.Sleep(time.Duration(f.random.Float64() * float64(within)))
	f.killSupervisorsOf(sight)
	f.bystander.run("up", "-d")
	f.await(func() error { return oracle.Answers(atoi(portOfURL(f.address))) })
}

func (f *sleepFaults) fallAsleep(s *stack) {
	touch(s.residents...)
	switch f.random.IntN(3) {
	case 0:
		f.replaceSupervisor(2 * sleepAfter)
	case 1:
		// The stop has begun once any of it has ended.
		f.eventually("it begins to stop", func() bool { return !s.residents[0].last.Alive() || !s.residents[1].last.Alive() })
		f.replaceSupervisor(0)
	}
	f.await(func() error {
		sight := f.look()
		if err := errors.Join(sight.Gone(s.residents[0].folder), sight.Gone(s.residents[1].folder)); err != nil {
			return err
		}
		for _, claim := range f.claimsIn(f.run("status", "p0", "p1", "--json").stdout).Resources {
			if claim.State != "asleep" {
				return fmt.Errorf("%s is %s", claim.ID, claim.State)
			}
		}
		return nil
	})
	f.checkGone(s.residents...)
	f.note("sleeps")
}

func (f *sleepFaults) wake(s *stack) {
	isDisturbed := f.random.IntN(3) > 0
	var requests sync.WaitGroup
	for range 3 {
		requests.Go(func() {
			if got := visit(f.address + "/folder"); got != "200 p0" && !isDisturbed {
				f.t.Errorf("a request that was to wake it got %s", got)
			}
		})
	}
	if isDisturbed {
		f.replaceSupervisor(20 * time.Millisecond)
	}
	requests.Wait()
	f.note("wakes")
	defer f.holdAwake().Close()
	// No command has waited for all of it, so status is asked until it has come up.
	f.hasKilledChild = true
	f.settle()
}

// holdAwake returns a request that has reached the process, and stays open.
func (f *sleepFaults) holdAwake() io.Closer {
	address, err := url.Parse(f.address)
	f.holds(err)
	conn, err := net.Dial("tcp", "127.0.0.1:"+address.Port())
	f.holds(err)
	f.holds(conn.SetDeadline(time.Now().Add(patience)))
	_, err = fmt.Fprintf(conn, "POST /lines HTTP/1.1\r\nHost: %s\r\nTransfer-Encoding: chunked\r\n\r\n2\r\nx\n\r\n", address.Host)
	f.holds(err)
	answer, err := bufio.NewReader(conn).ReadString('\n')
	f.holds(err)
	contains(f.t, answer, "200 OK")
	return conn
}
