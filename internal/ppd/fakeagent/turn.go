package fakeagent

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/paddock-run/paddock/internal/ppd/guard"
	"github.com/paddock-run/paddock/internal/ppd/paseo"
	"github.com/paddock-run/paddock/probes"
)

const (
	// MostPrompt is in bytes. Paseo takes a prompt as one argument, which Linux limits to 128 KiB.
	MostPrompt = 120 << 10
	// Paseo's own wait for a turn ends first, at ten minutes, and still names the agent.
	turnLimit = 11 * time.Minute
)

// A Turn is Paseo's account of one that has ended. As JSON, it is all that Paseo gave.
type Turn struct {
	AgentID, Status, Message string
	raw                      json.RawMessage
}

// Completed reports whether the turn ended well. Paseo's CLI exits 0 either way.
func (t Turn) Completed() bool { return t.Status == "completed" }

// MarshalJSON implements json.Marshaler.
func (t Turn) MarshalJSON() ([]byte, error) { return t.raw, nil }

// CheckPrompt says why Paseo's CLI could not take a prompt.
func CheckPrompt(prompt string) error {
	switch {
	case strings.TrimSpace(prompt) == "":
		return errors.New(`the prompt is empty; give a script such as '[{"say":"hi"}]'`)
	case len(prompt) > MostPrompt:
		return fmt.Errorf("the prompt is over %d KiB; put the script in .fake-agent.json in the agent's folder", MostPrompt>>10)
	case strings.ContainsRune(prompt, 0):
		return errors.New(`the prompt holds a NUL byte; in a script, write it as \u0000`)
	}
	return nil
}

// An Agent is one to start: in the workspace with this id, or else in that of the absolute path Dir.
type Agent struct{ Provider, Workspace, Dir string }

// Run starts an agent and waits for its first turn.
func Run(ctx context.Context, c paseo.CLI, agent Agent, prompt string) (Turn, error) {
	place := []string{"--workspace", agent.Workspace}
	if agent.Workspace == "" {
		// Given only a folder, Paseo makes one more workspace each time.
		open, err := c.Workspaces(ctx)
		if err != nil {
			return Turn{}, err
		}
		place = []string{"--cwd", agent.Dir}
		if i := slices.IndexFunc(open, func(w paseo.Workspace) bool { return probes.SameFile(w.Dir, agent.Dir) }); i >= 0 {
			place = append(place, "--workspace", open[i].ID)
		}
	}
	// The guard takes --home for a flag wherever it stands. After a space, it is text to everyone.
	if _, err := guard.Pinned([]string{prompt}, c.Home); err != nil {
		prompt = " " + prompt
	}
	turn, err := await(ctx, c, slices.Concat([]string{"run", "--json", "--wait-timeout", "10m", "--provider", agent.Provider}, place, []string{"--", prompt})...)
	if err != nil && agent.Provider == ID && isMissing(ctx, c) {
		err = errors.New("the fake agent is not running in this daemon; add it with `ppd daemon up --fake-agent`, or `fake_agent: true` in paddock.yaml")
	}
	return turn, err
}

// Send gives an agent another turn, and waits for it.
func Send(ctx context.Context, c paseo.CLI, agentID, prompt string) (Turn, error) {
	return await(ctx, c, "send", "--json", "--prompt="+prompt, "--", agentID)
}

func await(ctx context.Context, c paseo.CLI, args ...string) (turn Turn, err error) {
	if turn.raw, err = paseo.Call[json.RawMessage](ctx, c, turnLimit, args...); err != nil {
		return turn, err
	}
	if json.Unmarshal(turn.raw, &turn) != nil || turn.AgentID == "" || turn.Status == "" {
		return turn, fmt.Errorf("`paseo %s` printed %.200q, where Paseo %s gives an agentId and a status", args[0], turn.raw, paseo.KnownVersion)
	}
	return turn, nil
}

func isMissing(ctx context.Context, c paseo.CLI) bool {
	plugins, err := paseo.Plugins[paseo.Plugin](ctx, c)
	return err == nil && !slices.ContainsFunc(plugins, func(p paseo.Plugin) bool { return p.ID == ID && p.Status == paseo.Running })
}
