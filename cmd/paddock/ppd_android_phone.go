//go:build unix

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/urfave/cli/v3"

	"github.com/paddock-run/paddock/internal/base/display"
	"github.com/paddock-run/paddock/internal/ppd/android"
	"github.com/paddock-run/paddock/internal/ppd/guard"
)

func ppdAndroidCommand() *cli.Command {
	verb := func(name, usage string, run func(context.Context, *invocation, android.Phone) error) *cli.Command {
		return &cli.Command{
			Name: name, Usage: usage,
			Flags: []cli.Flag{
				daemonNameFlag(),
				&cli.StringFlag{Name: "serial", Usage: "use the device `SERIAL`, of those that `adb devices` lists"},
				&cli.StringFlag{Name: "port", Usage: "use `PORT`, and not the dev daemon's"},
			},
			Action: action(func(ctx context.Context, in *invocation) error {
				phone, err := in.phone(ctx)
				if err != nil {
					return err
				}
				return run(ctx, in, phone)
			}),
		}
	}
	return &cli.Command{
		Name: "android", Usage: "connect a phone to the dev daemon, sending it no input", Action: helpOrUnknown,
		Commands: []*cli.Command{
			verb("up", "let the phone reach the dev daemon, with `adb reverse`", androidUp),
			verb("down", "take that away again", androidDown),
			verb("status", "look at the phone; exits 1 unless it is awake and unlocked, with Paseo in front", androidStatus),
		},
	}
}

// phone chooses the device, and says which it is.
func (in *invocation) phone(ctx context.Context) (android.Phone, error) {
	// A refusal comes before any other complaint, and before adb runs.
	if _, err := in.givenPort(); err != nil {
		return android.Phone{}, err
	}
	if in.IsSet("serial") && in.String("serial") == "" {
		return android.Phone{}, errors.New("--serial is empty; give one that `adb devices` lists")
	}
	adb, err := android.Find(daemons().Env)
	if err = cmp.Or(needArgs(in.Command, 0, 0), err); err != nil {
		return android.Phone{}, err
	}
	attached, err := adb.Devices(ctx)
	if err != nil {
		return android.Phone{}, err
	}
	device, err := android.Choose(attached, in.String("serial"))
	if err != nil {
		return android.Phone{}, errors.New(display.Foreign(err.Error()))
	}
	fmt.Println("device:", display.Foreign(device.String()))
	for _, other := range attached {
		if !other.Usable() {
			fmt.Println("note:", display.Foreign(other.String()))
		}
	}
	return android.Phone{ADB: adb, Device: device}, nil
}

func (in *invocation) phonePort() (int, error) {
	if in.IsSet("port") {
		return in.givenPort()
	}
	record, err := in.runningDaemon()
	if err != nil {
		return 0, fmt.Errorf("%w, or give --port", err)
	}
	return record.Port, nil
}

func printPhoneWarnings(state android.State) {
	for _, warning := range state.Warnings() {
		fmt.Println("warning:", warning)
	}
}

func androidUp(ctx context.Context, in *invocation, phone android.Phone) error {
	port, err := in.phonePort()
	if err != nil {
		return err
	}
	printPhoneWarnings(phone.State(ctx))
	if err := phone.Reverse(ctx, port); err != nil {
		return err
	}
	fmt.Printf(`adb reverse tcp:%d -> dev daemon on %s
next:
  1. in Paseo on the phone, add the host localhost:%[1]d
  2. run `+"`ppd install`"+`, and open the plugin on the phone
  3. when done: ppd android down --port %[1]d, with the same --serial if you gave one
`, port, guard.Address(port))
	return nil
}

func androidDown(ctx context.Context, in *invocation, phone android.Phone) error {
	port, err := in.phonePort()
	if err != nil {
		return err
	}
	removed, err := phone.Unreverse(ctx, port)
	if err != nil {
		return err
	}
	if removed {
		fmt.Printf("removed adb reverse tcp:%d\n", port)
	} else {
		fmt.Printf("no adb reverse for tcp:%d\n", port)
	}
	fmt.Printf("in Paseo on the phone, remove the host localhost:%d under Settings > Hosts\n", port)
	return nil
}

func androidStatus(ctx context.Context, _ *invocation, phone android.Phone) error {
	state := phone.State(ctx)
	printPhoneWarnings(state)
	rules, err := phone.Rules(ctx)
	if err = cmp.Or(printJSON(state), err); err != nil {
		return err
	}
	fmt.Println(cmp.Or(display.Foreign(strings.Join(rules, "\n")), "no adb reverse rules"))
	return failedIf(len(state.Warnings()) > 0, nil)
}
