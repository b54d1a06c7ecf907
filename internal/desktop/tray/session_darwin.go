package tray

import "os/exec"

// A session is the user's desktop.
type session struct{}

func joinSession() (session, error) { return session{}, nil }

// ended is never closed: a logout ends the program itself.
func (session) ended() <-chan struct{} { return nil }

// notify passes the texts as arguments, so that they are never read as AppleScript.
func (session) notify(title, body string) error {
	return exec.Command("osascript", "-e", "on run argv", "-e", "display notification (item 2 of argv) with title (item 1 of argv)", "-e", "end run", "--", title, body).Run()
}

func literal(label string) string { return label }
