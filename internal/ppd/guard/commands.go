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

// KeepsConfig refuses the commands of Paseo's that would change a dev daemon's settings, or start it with others.
// Those settings are what keeps it on loopback, off the relay and away from the user's skills.
func KeepsConfig(args []string) error {
	var words []string
	for i, arg := range args {
		isFormat := i > 0 && (args[i-1] == "-o" || args[i-1] == "--format")
		if !strings.HasPrefix(arg, "-") && !isFormat {
			words = append(words, arg)
		}
	}
	words = append(words, "", "", "")
	changes := slices.Contains([]string{"start", "restart", "onboard", "pair"}, words[0])
	if words[0] == "daemon" {
		readsConfig := words[1] == "config" && (words[2] == "get" || words[2] == "")
		changes = !readsConfig && !slices.Contains([]string{"", "help", "status", "stop", "reload"}, words[1])
	}
	if changes {
		return api.Refusef("refusing `paseo %s`: it could undo the settings that isolate the dev daemon; for a fresh one, run `ppd daemon down` and `up`",
			strings.TrimSpace(strings.Join(words[:2], " ")))
	}
	return nil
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
