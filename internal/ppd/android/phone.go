package android

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/paddock-run/paddock/internal/core/api"
)

const paseoPackage = "sh.paseo"

// A Phone is the one device that every call is pinned to.
type Phone struct {
	ADB ADB
	Device
}

// State is what a phone says of itself. What it does not say is nil.
type State struct {
	Awake          *bool   `json:"awake"`
	Locked         *bool   `json:"locked"`
	PaseoInstalled *bool   `json:"paseoInstalled"`
	Foreground     *string `json:"foreground"`
}

// State looks at the screen, the lock and the apps.
func (p Phone) State(ctx context.Context) (state State) {
	dumped := func(pattern string, service ...string) string {
		output, _ := p.ADB.call(ctx, p.Serial, append([]string{"shell", "dumpsys"}, service...)...)
		if match := regexp.MustCompile(pattern).FindStringSubmatch(output); match != nil {
			return match[1]
		}
		return ""
	}
	if wakefulness := dumped(`mWakefulness=(\w+)`, "power"); wakefulness != "" {
		state.Awake = new(wakefulness == "Awake")
	}
	if showing := dumped(`(?i)(?:Lockscreen|KeyguardShowing)=(true|false)`, "window"); showing != "" {
		state.Locked = new(strings.EqualFold(showing, "true"))
	}
	state.Foreground = api.OrNil(dumped(`ResumedActivity[^{\n]*\{[^}]*?([\w.]+)/`, "activity", "activities"))
	if packages, err := p.ADB.call(ctx, p.Serial, "shell", "pm", "list", "packages", paseoPackage); err == nil {
		state.PaseoInstalled = new(slices.Contains(strings.Fields(packages), "package:"+paseoPackage))
	}
	return state
}

// Warnings are what stands between the phone's owner and Paseo's screen.
func (s State) Warnings() []string {
	warnings := []string{}
	if s.Awake != nil && !*s.Awake {
		warnings = append(warnings, "screen is off; wake the phone by hand, as ppd presses no keys")
	}
	if api.Value(s.Locked) {
		warnings = append(warnings, "phone is locked; unlock it by hand")
	}
	if s.PaseoInstalled != nil && !*s.PaseoInstalled {
		warnings = append(warnings, "Paseo app ("+paseoPackage+") is not installed; get it from https://paseo.sh")
	}
	if app := api.Value(s.Foreground); app != "" && app != paseoPackage {
		warnings = append(warnings, "foreground app is "+app+"; someone may be using the phone, so send it no input until Paseo is in front")
	}
	return warnings
}

func endpoint(port int) string { return fmt.Sprint("tcp:", port) }

// Reverse makes this port of the phone lead to the same port of this machine.
func (p Phone) Reverse(ctx context.Context, port int) error {
	_, err := p.ADB.call(ctx, p.Serial, "reverse", endpoint(port), endpoint(port))
	return err
}

// Rules lists the phone's reversed ports, each as "TRANSPORT tcp:PHONE tcp:HOST".
func (p Phone) Rules(ctx context.Context) ([]string, error) {
	output, err := p.ADB.call(ctx, p.Serial, "reverse", "--list")
	return append([]string{}, strings.FieldsFunc(output, func(r rune) bool { return r == '\n' || r == '\r' })...), err
}

// Unreverse undoes Reverse, and reports whether there was anything to undo.
func (p Phone) Unreverse(ctx context.Context, port int) (removed bool, err error) {
	if _, err = p.ADB.call(ctx, p.Serial, "reverse", "--remove", endpoint(port)); err == nil {
		return true, nil
	}
	// adb fails alike for a rule that is not there and for one that it could not remove.
	rules, listErr := p.Rules(ctx)
	if listErr != nil || strings.Contains(strings.Join(rules, "\n"), endpoint(port)+" ") {
		return false, err
	}
	return false, nil
}
