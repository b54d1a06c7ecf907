//go:build darwin && !cgo

package main

import (
	"errors"

	"github.com/paddock-run/paddock/internal/desktop/tray"
)

func display(*tray.Tray) error {
	return errors.New("the menu bar needs cgo; run `xcode-select --install`, and build paddock-tray again with CGO_ENABLED=1")
}
