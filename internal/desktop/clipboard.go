package desktop

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
)

// Copy puts text on the clipboard, with the first of the system's programs that works.
func Copy(text string) error {
	commands := [][]string{{"xclip", "-selection", "clipboard"}, {"xsel", "--clipboard", "--input"}}
	if runtime.GOOS == "darwin" {
		commands = [][]string{{"pbcopy"}}
	} else if os.Getenv("WAYLAND_DISPLAY") != "" {
		commands = append([][]string{{"wl-copy"}}, commands...)
	}
	failure := errors.New("found no program for the clipboard; install wl-clipboard, xclip or xsel")
	for _, command := range commands {
		cmd := exec.Command(command[0], command[1:]...)
		cmd.Stdin = strings.NewReader(text)
		if err := launch(cmd); err == nil {
			return nil
		} else if !errors.Is(err, exec.ErrNotFound) {
			failure = fmt.Errorf("%s: %w", command[0], err)
		}
	}
	return failure
}
