// Package desktop reaches the user's graphical session.
package desktop

import (
	"cmp"
	"os"
	"os/exec"
	"syscall"
	"time"
)

// An opener that is still running after this long has become the browser, or is as good as done.
const openerWait = time.Second

// Browse opens a URL with $BROWSER, or else with the system's opener.
func Browse(url string) error {
	return launch(exec.Command(cmp.Or(os.Getenv("BROWSER"), opener), url))
}

func launch(cmd *exec.Cmd) error {
	// A browser, or the owner of the clipboard, must outlive the terminal.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return err
	}
	ended := make(chan error, 1)
	go func() { ended <- cmd.Wait() }()
	select {
	case err := <-ended:
		return err
	case <-time.After(openerWait):
		return nil
	}
}
