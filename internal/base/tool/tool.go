// Package tool asks things of git, gh and npm, and shows the commands that change things.
package tool

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/paddock-run/paddock/runtime/unit"
)

// A Shell is the folder and the environment in which tools run.
type Shell struct {
	Dir string
	Env []string
}

// Find returns the path of a program.
func (s Shell) Find(name string) (string, error) {
	return unit.Command{Args: []string{name}, Dir: s.Dir, Env: s.Env}.Program()
}

// Output returns what a command printed. Its error is what the command said.
func (s Shell) Output(ctx context.Context, args ...string) ([]byte, error) {
	program, err := s.Find(args[0])
	if err != nil {
		return nil, err
	}
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, program, args[1:]...)
	// Without optional locks, `git status` writes nothing.
	cmd.Env = append(slices.Clone(s.Env), "GIT_OPTIONAL_LOCKS=0")
	cmd.Dir, cmd.Stderr, cmd.WaitDelay = s.Dir, &stderr, time.Second
	out, err := cmd.Output()
	if err == nil || errors.Is(err, exec.ErrWaitDelay) {
		return out, nil
	}
	said := slices.DeleteFunc(strings.Split(stderr.String(), "\n"), func(line string) bool {
		return strings.TrimSpace(line) == "" || strings.HasPrefix(line, "hint:")
	})
	return out, fmt.Errorf("%s %s: %s", args[0], args[1], cmp.Or(strings.Join(said, " "), err.Error()))
}

// Git returns what git printed, less the last newline.
func (s Shell) Git(ctx context.Context, args ...string) (string, error) {
	out, err := s.Output(ctx, append([]string{"git"}, args...)...)
	return strings.TrimSuffix(string(out), "\n"), err
}

// Ask is Git for a question whose failure means no, or none.
func (s Shell) Ask(ctx context.Context, args ...string) string {
	if out, err := s.Git(ctx, args...); err == nil {
		return out
	}
	return ""
}

// Succeeds reports whether git exits with 0.
func (s Shell) Succeeds(ctx context.Context, args ...string) bool {
	_, err := s.Git(ctx, args...)
	return err == nil
}

// Branch is empty when HEAD is detached.
func (s Shell) Branch(ctx context.Context) string {
	return strings.TrimPrefix(s.Ask(ctx, "symbolic-ref", "--quiet", "HEAD"), "refs/heads/")
}

// Commit returns the commit that a name stands for, or nothing.
func (s Shell) Commit(ctx context.Context, name string) string {
	return s.Ask(ctx, "rev-parse", "--quiet", "--verify", name+"^{commit}")
}

// Grouped returns a command that leads a process group, all of which is killed when ctx ends.
// If a child that it leaves behind holds its output open, waiting ends with exec.ErrWaitDelay.
func Grouped(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.SysProcAttr, cmd.WaitDelay = &syscall.SysProcAttr{Setpgid: true}, time.Second
	unit.KillGroupOnCancel(cmd)
	return cmd
}

// CommandLine quotes arguments so that a shell would read them back as they are.
func CommandLine(args []string) string {
	words := slices.Clone(args)
	for i, word := range words {
		if word == "" || strings.Trim(word, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./:=,@+") != "" {
			words[i] = "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
		}
	}
	return strings.Join(words, " ")
}
