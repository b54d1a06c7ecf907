//go:build unix

package guard_test

import (
	"strings"
	"testing"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/ppd/guard"
)

func TestReadOnlyADB(t *testing.T) {
	for _, call := range []string{
		"devices -l", "reverse --list", "reverse tcp:7800 tcp:7800", "reverse --remove tcp:7800",
		"shell dumpsys power", "shell dumpsys window", "shell dumpsys activity activities", "shell pm list packages sh.paseo",
	} {
		if err := guard.ReadOnlyADB(strings.Split(call, " ")); err != nil {
			t.Errorf("adb %s: %v", call, err)
		}
	}
	for _, call := range []string{
		"", "shell", "reboot", "kill-server", "install app.apk", "shell input keyevent BACK", "shell settings put global x 1",
		"shell pm clear sh.paseo", "shell dumpsys battery unplug", "shell dumpsys power set-mode 1", "shell dumpsys power;reboot",
		"shell dumpsys power\nreboot", "-s other shell dumpsys power", "forward tcp:7800 tcp:7800", "reverse --remove-all",
		"reverse tcp:6767 tcp:6767", "reverse tcp:7800 tcp:6767", "reverse tcp:6767 tcp:7800", "reverse --remove tcp:6767",
		"reverse tcp:06767 tcp:06767", "reverse tcp:+6767 tcp:+6767", "reverse tcp:72303 tcp:72303", "reverse tcp:0 tcp:0", "reverse tcp:80 tcp:80",
		"reverse tcp:7800;id tcp:7800;id", "reverse localabstract:x localabstract:x", "reverse tcp:7800 tcp:7800 more",
	} {
		if err := guard.ReadOnlyADB(strings.Split(call, " ")); err == nil || api.Classify(err).Code != api.Refused {
			t.Errorf("adb %s: got %v, want a refusal", call, err)
		}
	}
}
