//go:build unix

package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/paddock-run/paddock/internal/testbed/oracle"
)

// claims is what paddock says of a project, for the oracle to check.
type claims struct {
	Project   struct{ ID string }
	Resources []struct {
		ID, State string
		Port      int
		PublicURL string `json:"public_url"`
	}
}

func (f *faults) claimsIn(text string) (c claims) {
	f.t.Helper()
	f.holds(json.Unmarshal([]byte(text), &c))
	return c
}

// look leaves out the strangers, and checks what must hold at every instant.
func (f *faults) look() oracle.Sight {
	f.t.Helper()
	sight, err := oracle.Look(f.root)
	f.holds(err)
	sight = sight.Without(f.strangers)
	for _, s := range f.stacks {
		for _, r := range s.residents {
			if r.folder != "" {
				f.holds(sight.AtMostOnce(r.folder, r.program))
				f.holds(sight.AtMostOnce(r.folder, briefStop))
			}
		}
	}
	return sight
}

// await waits until a promise holds that takes time to keep.
func (f *faults) await(check func() error) {
	f.t.Helper()
	deadline := time.Now().Add(patience)
	for pause := 2 * time.Millisecond; ; pause = min(2*pause, 100*time.Millisecond) {
		if err := check(); err == nil || time.Now().After(deadline) {
			f.holds(err)
			return
		}
		time.Sleep(pause)
	}
}

// learn notes where each resident works and listens.
func (s *stack) learn(c claims) {
	for _, claim := range c.Resources {
		for _, r := range s.residents {
			if r.id != claim.ID {
				continue
			}
			r.port = claim.Port
			if r.keeps != "" {
				r.folder = filepath.Join(s.data, r.keeps, c.Project.ID, r.id)
			}
			if r.ledger != nil && r.ledger.Store.URL != nil {
				r.ledger.Store.URL.Host = net.JoinHostPort("127.0.0.1", fmt.Sprint(r.port))
			}
		}
	}
}

// checkReady holds if all is said to be ready, and each port is served by its own resource.
func (s *stack) checkReady(c claims, sight oracle.Sight) (err error) {
	for _, claim := range c.Resources {
		i := slices.IndexFunc(s.residents, func(r *resident) bool { return r.id == claim.ID && !r.isRemoved })
		switch {
		case i < 0:
		case claim.State != "ready":
			err = errors.Join(err, fmt.Errorf("%s is %s", claim.ID, claim.State))
		case claim.Port != 0 && s.residents[i].isForwarded:
			err = errors.Join(err, oracle.Answers(claim.Port))
		case claim.Port != 0:
			err = errors.Join(err, sight.Serves(s.residents[i].folder, claim.Port))
		}
	}
	return err
}

// census holds if exactly what is wanted runs.
func (f *faults) census(sight oracle.Sight) error {
	var wrong []error
	for _, s := range f.stacks {
		for _, r := range s.residents {
			wrong = append(wrong, r.census(sight))
		}
	}
	if supervisors := sight.Running(supervisorCommand); len(supervisors) != 1 {
		wrong = append(wrong, fmt.Errorf("the supervisors are %v", supervisors))
	}
	for _, check := range f.checks {
		wrong = append(wrong, check(sight))
	}
	return errors.Join(wrong...)
}

func (r *resident) census(sight oracle.Sight) error {
	if r.isRemoved {
		return sight.Gone(r.folder)
	}
	p, err := sight.Once(r.folder, r.program)
	for _, old := range r.doomed {
		err = errors.Join(err, oracle.Ended(old))
	}
	own := sight.In(r.folder)
	switch {
	case err != nil:
		return err
	case !strings.HasPrefix(p.Command, r.current):
		return fmt.Errorf("%s runs %v, and is defined as %q", r.id, p, r.current)
	case len(own.Running("fixture serve")) != r.servers || len(own.Running(briefStop)) > 0:
		return fmt.Errorf("%s has %v, and should have %d servers and no stop command", r.id, own, r.servers)
	}
	return nil
}

// up brings a stack up while the supervisor may be killed, and checks what the command says.
func (f *faults) up(s *stack) {
	f.t.Helper()
	c := f.claimsIn(f.during(s, "up", "-d", "--json"))
	s.learn(c)
	s.mayBeStopped = false
	if !f.hasKilledChild {
		f.holds(s.checkReady(c, f.look()))
	}
}

// converge ends a round: it brings every stack up, and checks the four promises.
func (f *faults) converge() {
	f.t.Helper()
	for _, s := range f.stacks {
		f.up(s)
	}
	// One that was killed after its last reply has no successor until the next command.
	if len(f.look().Running(supervisorCommand)) == 0 {
		f.run("up", "-d")
	}
	f.settle()
}

func (f *faults) settle() {
	f.t.Helper()
	var sight oracle.Sight
	// A shell may not have forked its program yet, and a killed child may not be replaced yet.
	f.await(func() error {
		f.checkUntouched()
		sight = f.look()
		if err := f.census(sight); err != nil {
			return err
		}
		return f.checkClaims(sight)
	})
	f.checkUntouched()
	for _, s := range f.stacks {
		for _, r := range s.residents {
			r.last, _ = sight.Once(r.folder, r.program)
			r.isTouched, r.doomed = false, nil
		}
	}
	f.hasKilledChild, f.hasKilledSupervisor = false, false
}

func (f *faults) checkClaims(sight oracle.Sight) error {
	for _, s := range f.stacks {
		if plan := s.run("diff").stdout; plan != "" {
			return fmt.Errorf("diff is not empty:\n%s", plan)
		}
		if f.hasKilledChild {
			c := f.claimsIn(s.run("status", "--json").stdout)
			s.learn(c)
			if err := s.checkReady(c, sight); err != nil {
				return err
			}
		}
	}
	return nil
}

// checkUntouched fails if anything has ended that no fault was aimed at, as when a supervisor fails to adopt it.
func (f *faults) checkUntouched() {
	f.t.Helper()
	f.holds(oracle.Unharmed(f.strangers))
	f.holds(f.bystander.check())
	for _, s := range f.stacks {
		for _, r := range s.residents {
			if !r.isTouched && r.last.PID != 0 {
				f.holds(oracle.Kept(r.last))
			}
		}
	}
}

// checkGone is for the instant at which a stop has succeeded.
func (f *faults) checkGone(residents ...*resident) {
	f.t.Helper()
	sight := f.look()
	for _, r := range residents {
		if r.folder != "" {
			f.holds(sight.Gone(r.folder))
		}
	}
}

// endAll takes every stack down, after which only the bystander and the strangers may be left.
func (f *faults) endAll() {
	for _, s := range slices.Backward(f.stacks) {
		f.down(s)
	}
	f.checkUntouched()
	f.await(func() error {
		left := f.look().Where(func(p oracle.Process) bool { return p.Dir != "/" })
		return left.Without(f.bystander.processes).Gone(f.root)
	})
}
