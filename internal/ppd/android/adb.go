// Package android connects a phone to a dev daemon, and otherwise only looks at it.
package android

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/paddock-run/paddock/internal/ppd/guard"
	"github.com/paddock-run/paddock/internal/ppd/paseo"
)

const callLimit = 30 * time.Second

// ADB is the path of the adb program.
type ADB string

// Find returns PPD_ADB, else the adb of an Android SDK, else the one on PATH.
func Find(env guard.Env) (ADB, error) {
	if named := env["PPD_ADB"]; named != "" {
		path, err := paseo.Program(env, named)
		if err != nil {
			return "", fmt.Errorf("there is no adb at %s; correct PPD_ADB", named)
		}
		return ADB(path), nil
	}
	for _, sdk := range []string{env["ANDROID_HOME"], env["ANDROID_SDK_ROOT"], env["HOME"] + "/Library/Android/sdk", env["HOME"] + "/Android/Sdk"} {
		if path, err := paseo.Program(env, filepath.Join(sdk, "platform-tools/adb")); sdk != "" && err == nil {
			return ADB(path), nil
		}
	}
	path, err := paseo.Program(env, "adb")
	if err != nil {
		return "", errors.New("adb is not installed; install Android's platform-tools, or set PPD_ADB")
	}
	return ADB(path), nil
}

// call is the only way to adb. With no serial, it is about no one device.
func (a ADB) call(ctx context.Context, serial string, args ...string) (string, error) {
	if err := guard.ReadOnlyADB(args); err != nil {
		return "", err
	}
	name := "`adb " + strings.Join(args, " ") + "`"
	if serial != "" {
		args = append([]string{"-s", serial}, args...)
	}
	ctx, cancel := context.WithTimeout(ctx, callLimit)
	defer cancel()
	cmd := exec.CommandContext(ctx, string(a), args...)
	// The first call starts adb's server, which may keep the pipes open.
	cmd.WaitDelay = time.Second
	output, err := cmd.Output()
	switch exit, exited := errors.AsType[*exec.ExitError](err); {
	case err == nil || errors.Is(err, exec.ErrWaitDelay):
		return string(output), nil
	case ctx.Err() != nil:
		return "", fmt.Errorf("%s did not finish within %s; unplug the phone and plug it in again", name, callLimit)
	case exited:
		return "", fmt.Errorf("%s failed: %s", name, cmp.Or(strings.TrimSpace(string(exit.Stderr)), exit.String()))
	}
	return "", fmt.Errorf("cannot run %s: %w", a, err)
}
