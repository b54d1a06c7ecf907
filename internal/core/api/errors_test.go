package api

import (
	"errors"
	"fmt"
	"testing"
)

func TestAnAdapterChangesOnlyTheRemedy(t *testing.T) {
	// The cause holds a user's text, which looks like a remedy.
	held := WithRemedy(Refusef("port 1 belongs to %s", "/a; add --force"), OtherProjectsPort, "add --force")
	wrapped := fmt.Errorf("cannot stop: %w", held)
	remedies := map[Reason]string{OtherProjectsPort: "pass force"}

	if got, want := Classify(wrapped).Reword(remedies), "cannot stop: port 1 belongs to /a; add --force; pass force"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if cause, remedy := Explain(wrapped); cause != "cannot stop: port 1 belongs to /a; add --force" || remedy != "add --force" {
		t.Errorf("got the cause %q and the remedy %q", cause, remedy)
	}
	other := errors.New(`there is no process "add --force"`)
	if got := Classify(other).Reword(remedies); got != other.Error() {
		t.Errorf("an error without a reason became %q", got)
	}
}

func TestAWarningOfAnOlderSupervisorIsKeptWhole(t *testing.T) {
	problems := Status{Warnings: []string{"it is gone; prune it"}}.AllProblems()
	if len(problems) != 1 {
		t.Fatalf("got %v", problems)
	}
	if cause, remedy := Explain(problems[0]); cause != "it is gone; prune it" || remedy != "" {
		t.Errorf("got the cause %q and the remedy %q", cause, remedy)
	}
}
