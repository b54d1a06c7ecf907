package unit

import (
	"context"
	"slices"
	"time"

	"github.com/paddock-run/paddock/probes"
)

// A vouch holds for far less time than the kernel needs to run through every pid.
const vouchHolds = time.Second

// session returns the members of the unit's session, if it is still the unit's.
// Once a session is empty its number can go to a stranger, so with the leader
// gone something must show that it never was: a member that we saw in it before,
// one that carries the unit's traces, or the exit of one a moment ago.
func (u *Unit) session(table *probes.Table) []probes.Process {
	leader := u.Handle().Leader
	members := table.Session(leader.PID)
	if isLeader(leader.PID) && !slices.ContainsFunc(members, func(p probes.Process) bool { return p.Identity == leader }) {
		// The scanner has left it out.
		if p, _ := probes.Lookup(leader.PID); p.Identity == leader && !p.Zombie {
			members = append(slices.Clip(members), p)
		}
	}
	if leader.PID == 0 || len(members) == 0 || !u.ownsSession(table, leader, members) {
		return nil
	}
	u.mu.Lock()
	defer u.mu.Unlock()
	u.witnesses = u.witnesses[:0]
	for _, p := range members {
		u.witnesses = append(u.witnesses, p.Identity)
	}
	return members
}

func (u *Unit) ownsSession(table *probes.Table, leader probes.Identity, members []probes.Process) bool {
	if slices.ContainsFunc(members, func(p probes.Process) bool { return p.Identity == leader }) {
		return true
	}
	if now, exists := probes.Lookup(leader.PID); exists && leader.Start != 0 {
		return now.Identity == leader
	}
	traced := slices.Concat(u.marked(table), u.writers(table))
	u.mu.Lock()
	defer u.mu.Unlock()
	return time.Since(u.vouchedAt) < vouchHolds || slices.ContainsFunc(members, func(p probes.Process) bool {
		return slices.Contains(u.witnesses, p.Identity) || slices.Contains(traced, p)
	})
}

func (u *Unit) vouch() {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.vouchedAt = time.Now()
}

func (u *Unit) awaitMember(ctx context.Context, member probes.Process) {
	if member.Identity == u.Handle().Leader && u.leaderGone != nil {
		_, _ = u.AwaitLeader(ctx)
	} else if _, _, err := probes.AwaitExit(ctx, member.Identity); err == nil && member.Session == u.Handle().Leader.PID {
		u.vouch()
	}
}
