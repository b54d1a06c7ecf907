package android

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/paddock-run/paddock/internal/base/lazy"
)

// A Device is a line of `adb devices -l`.
type Device struct {
	Serial      string `json:"serial"`
	State       string `json:"state"`
	Description string `json:"description"`
}

// Usable reports whether the device takes commands.
func (d Device) Usable() bool { return d.State == "device" }

func (d Device) String() string {
	if d.Usable() {
		return strings.TrimSpace(d.Serial + " " + d.Description)
	}
	remedies := map[string]string{"unauthorized": "allow USB debugging on it", "no permissions": "add a udev rule for it"}
	return fmt.Sprintf("%s is %s (%s)", d.Serial, d.State, cmp.Or(remedies[d.State], "connect it again"))
}

// Devices lists what is attached, usable or not.
func (a ADB) Devices(ctx context.Context) ([]Device, error) {
	output, err := a.call(ctx, "", "devices", "-l")
	return parseDevices(output), err
}

// The serial of a phone on Wi-Fi can hold spaces, so a line is split at its state.
var deviceLine = lazy.Regexp(`^(.+?)\s+(device|offline|unauthorized|authorizing|connecting|no permissions|bootloader|recovery|rescue|sideload|host|detached|unknown)(?:\s+(.*))?$`)

func parseDevices(output string) (devices []Device) {
	_, list, _ := strings.Cut(output, "List of devices attached")
	for line := range strings.Lines(list) {
		if match := deviceLine().FindStringSubmatch(strings.TrimSpace(line)); match != nil {
			devices = append(devices, Device{match[1], match[2], match[3]})
		}
	}
	return devices
}

// Choose returns the device with this serial or, with none, the only usable one. It never guesses.
func Choose(attached []Device, serial string) (Device, error) {
	meant := slices.DeleteFunc(slices.Clone(attached), func(d Device) bool {
		return serial == "" && !d.Usable() || serial != "" && d.Serial != serial
	})
	switch {
	case len(attached) == 0:
		return Device{}, errors.New("no Android device is attached; plug one in, with USB debugging on")
	case len(meant) > 1 && serial != "":
		return Device{}, fmt.Errorf("several devices have the serial %q; unplug all but one", serial)
	case len(meant) > 1:
		return Device{}, fmt.Errorf("several devices are attached; choose one with --serial:%s", list(attached))
	case len(meant) == 0 && serial != "":
		return Device{}, fmt.Errorf("the device %q is not attached; give --serial one of:%s", serial, list(attached))
	case len(meant) == 0:
		return Device{}, fmt.Errorf("no Android device is ready:%s", list(attached))
	case !meant[0].Usable():
		return Device{}, fmt.Errorf("the device %s", meant[0])
	}
	return meant[0], nil
}

func list(devices []Device) (text string) {
	for _, device := range devices {
		text += "\n  " + device.String()
	}
	return text
}
