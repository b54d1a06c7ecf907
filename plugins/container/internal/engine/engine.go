//go:build unix

// Package engine drives the docker or podman command. It knows how the two differ, and nothing of projects.
package engine

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"time"

	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/runtime/unit"
)

// answerLimit bounds a call that only looks, or makes something small.
const answerLimit = 20 * time.Second

// An Engine is one docker or podman, at one endpoint. It is stored.
type Engine struct {
	// Program is a name to find on the PATH in Env, or a path.
	Program string `json:"program"`
	// IsPodman is also true of a `docker` that is podman in disguise.
	IsPodman bool     `json:"is_podman,omitempty"`
	Env      []string `json:"env"`
	HostWay  HostWay  `json:"host_way"`
}

// A HostWay is how a container can reach a server on this machine's loopback.
type HostWay string

const (
	// ByName is for an engine in a virtual machine, which passes HostName on to loopback.
	ByName HostWay = "name"
	// ByRelay is for a network whose gateway is an address of this machine.
	ByRelay HostWay = "relay"
	// NoWay is for a rootless engine, whose networks lie in a namespace of its own.
	NoWay HostWay = "none"
)

// HostName is what a container calls this machine.
const HostName = "host.docker.internal"

// Name is for messages.
func (e Engine) Name() string {
	if e.IsPodman {
		return "podman"
	}
	return "docker"
}

// Command returns the engine's command with these arguments.
func (e Engine) Command(args ...string) unit.Command {
	return unit.Command{Args: append([]string{e.Program}, args...), Dir: "/", Env: e.Env}
}

// A SilentError says that the engine gave no answer, so that nothing is known of its containers.
type SilentError struct {
	engine Engine
	cause  error
}

func (e SilentError) Error() string {
	remedy := "start it with `sudo systemctl start docker`, or open Docker Desktop"
	switch {
	case strings.Contains(e.cause.Error(), "permission denied"):
		remedy = "give this user access to it, as by the group docker"
	case e.engine.IsPodman && runtime.GOOS == "darwin":
		remedy = "start it with `podman machine start`"
	case e.engine.IsPodman:
		remedy = "`podman info` says more"
	case runtime.GOOS == "darwin":
		remedy = "open Docker Desktop, OrbStack or whatever runs it"
	}
	return fmt.Sprintf("%s does not answer (%v); %s", e.engine.Name(), e.cause, remedy)
}

func (e Engine) prepare(ctx context.Context, args ...string) (*exec.Cmd, *bytes.Buffer, error) {
	command := e.Command(args...)
	program, err := command.Program()
	if err != nil {
		return nil, nil, fmt.Errorf("%s is not installed", e.Program)
	}
	cmd, stderr := exec.CommandContext(ctx, program, args...), &bytes.Buffer{}
	// Rootless podman leaves a process that holds its namespaces, and that is in no unit.
	cmd.Env = append(command.Env[:len(command.Env):len(command.Env)], unit.MarkerVariable+"="+unit.NoUnit)
	cmd.Dir, cmd.Stderr, cmd.WaitDelay, cmd.SysProcAttr = command.Dir, stderr, time.Second, &syscall.SysProcAttr{Setsid: true}
	return cmd, stderr, nil
}

// output runs a short command.
func (e Engine) output(ctx context.Context, args ...string) (string, error) {
	return e.outputWithin(ctx, answerLimit, args...)
}

func (e Engine) outputWithin(ctx context.Context, limit time.Duration, args ...string) (string, error) {
	ctx, cancel := probes.WithAwakeTimeout(ctx, limit)
	defer cancel()
	cmd, stderr, err := e.prepare(ctx, args...)
	if err != nil {
		return "", err
	}
	stdout, err := cmd.Output()
	if err != nil && ctx.Err() != nil {
		return "", fmt.Errorf("no answer within %s", limit)
	}
	return strings.TrimSpace(string(stdout)), complaint(err, stderr)
}

// complaint prefers the engine's own last words to an exit code.
func complaint(err error, stderr *bytes.Buffer) error {
	if err == nil || errors.Is(err, exec.ErrWaitDelay) {
		return nil
	}
	text := strings.TrimSpace(stderr.String())
	last := text[strings.LastIndexByte(text, '\n')+1:]
	return errors.New(cmp.Or(strings.TrimPrefix(last, "Error: "), err.Error()))
}
