// Command paddock-tray shows paddock's projects in the system tray.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"syscall"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/settings"
	"github.com/paddock-run/paddock/internal/core/version"
	"github.com/paddock-run/paddock/internal/desktop/tray"
)

func main() {
	log.SetFlags(0)
	open := flag.Bool("open", false, "also open the dashboard; if a tray is running, only that")
	printVersion := flag.Bool("version", false, "print the version")
	switch flag.Parse(); {
	case flag.NArg() > 0:
		flag.Usage()
		os.Exit(api.Usage)
	case *printVersion:
		fmt.Println("paddock-tray", version.Build().Version)
	default:
		if err := run(*open); err != nil {
			log.Print("error: ", err)
			os.Exit(api.Classify(err).Code)
		}
	}
}

func run(open bool) error {
	config, err := settings.Load()
	if err != nil {
		return api.Usagef("%v", err)
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	// A second signal ends the wait, and leaves the stopping to the supervisor.
	context.AfterFunc(ctx, stop)
	app, err := tray.New(ctx, config)
	if open && errors.Is(err, tray.ErrRunning) {
		return tray.Open(ctx, config)
	} else if err != nil {
		return err
	}
	if open {
		go app.OpenDashboard()
	}
	return display(app)
}
