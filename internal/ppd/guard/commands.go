//go:build unix

package guard

import (
	"slices"
	"strings"

	"github.com/paddock-run/paddock/internal/core/api"
)

// Pinned returns the arguments of a Paseo command, aimed at the daemon of this
// home. With no target, Paseo's CLI falls back to the real daemon.
func Pinned(args []string, home string) ([]string, error) {
	for i, arg := range args {
		switch flag, value, joined := strings.Cut(arg, "="); flag {
		case "--home", "--host", "--listen":
			return nil, api.Refusef("do not pass %s: ppd always targets its own dev daemon", flag)
		case "--port":
			if !joined && i+1 < len(args) {
				value = args[i+1]
			}
			if _, err := ParsePort(value); err != nil {
				return nil, err
			}
		}
	}
	// After a bare --, the flag would be taken for text.
	end := slices.Index(args, "--")
	if end < 0 {
		end = len(args)
	}
	return slices.Insert(slices.Clone(args), end, "--home", home), nil
}

// ReadOnlyADB refuses every adb command but those that look at a phone, or forward a dev daemon's port to it.
func ReadOnlyADB(args []string) error {
	switch strings.Join(args, " ") {
	case "devices -l", "reverse --list", "shell dumpsys power", "shell dumpsys window", "shell dumpsys activity activities", "shell pm list packages sh.paseo":
		return nil
	}
	if len(args) == 3 && args[0] == "reverse" && (args[1] == "--remove" || args[1] == args[2]) {
		if port, ok := strings.CutPrefix(args[2], "tcp:"); ok {
			_, err := ParsePort(port)
			return err
		}
	}
	return api.Refusef("refusing `adb %s`: ppd only looks at a phone", strings.Join(args, " "))
}

// Public reports whether to do what others will see, such as a push. It takes
// --yes, or an answer from ask, which is nil where there is nobody to ask.
func Public(yes bool, ask func() bool) bool { return yes || ask != nil && ask() }
