package main

import (
	"errors"
	"net"
	"os"
	"strconv"
	"syscall"
	"time"
)

// bare is the floor: it forks, waits and signals, and keeps no state.
type bare struct{ pids []int }

func (b *bare) start(r *rig, processes []process) error {
	for _, p := range processes {
		env, address := r.env, ""
		if p.serves {
			free, err := net.Listen("tcp", "127.0.0.1:0")
			if err != nil {
				return err
			}
			address, env = free.Addr().String(), append(env[:len(env):len(env)], "PORT="+strconv.Itoa(free.Addr().(*net.TCPAddr).Port))
			_ = free.Close()
		}
		log, err := os.Create(r.path(p.name + ".log"))
		if err != nil {
			return err
		}
		pid, err := syscall.ForkExec("/bin/sh", []string{"sh", "-c", p.command}, &syscall.ProcAttr{
			Dir: r.dir, Env: env, Files: []uintptr{0, log.Fd(), log.Fd()}, Sys: &syscall.SysProcAttr{Setsid: true},
		})
		if err = errors.Join(err, log.Close()); err != nil {
			return err
		}
		if b.pids = append(b.pids, pid); p.serves {
			awaitListener(address)
		}
	}
	return nil
}

func awaitListener(address string) {
	for began := time.Now(); time.Since(began) < patience; time.Sleep(time.Millisecond) {
		if conn, err := net.Dial("tcp", address); err == nil {
			_ = conn.Close()
			return
		}
	}
}

// reap waits for one process, and forgets it.
func (b *bare) reap(pid int) {
	_, _ = syscall.Wait4(pid, nil, 0, nil)
	for i := range b.pids {
		if b.pids[i] == pid {
			b.pids = append(b.pids[:i], b.pids[i+1:]...)
			return
		}
	}
}

func (b *bare) stop() {
	for _, pid := range b.pids {
		_ = syscall.Kill(-pid, syscall.SIGTERM)
	}
	for len(b.pids) > 0 {
		b.reap(b.pids[0])
	}
}
