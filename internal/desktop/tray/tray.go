// Package tray is the desktop app, apart from drawing it: what its icon and
// menu show, what a click does, and what is worth a notification.
package tray

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/client"
	"github.com/paddock-run/paddock/internal/core/settings"
	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/spec"
)

// ErrRunning means that the data directory has a tray already.
var ErrRunning = errors.New("a tray is already running")

const (
	firstRetry   = 250 * time.Millisecond
	longestRetry = 15 * time.Second
	reaching     = "Reaching it, or starting one…"
)

// A Tray follows the supervisor of one data directory.
type Tray struct {
	settings settings.Settings
	// program is the path of paddock.
	program string
	// client is never closed: its goodbye would send away a supervisor that is waiting for a browser.
	client  *client.Client
	session session
	lock    *flock.Flock
	// ctx ends when it is time to quit.
	ctx  context.Context
	quit func()
	// outdated holds a token while the last view that was shown is.
	outdated chan struct{}

	mu      sync.Mutex
	summary api.Summary
	// absence says why there is no supervisor to follow, and is empty while there is one.
	absence  string
	quitting bool
	held     map[spec.Location]bool
	updates  updates
}

// New claims the data directory for a tray that lasts until ctx ends or the user quits.
func New(ctx context.Context, config settings.Settings) (*Tray, error) {
	program, err := findPaddock()
	if err != nil {
		return nil, err
	}
	t := &Tray{program: program, outdated: make(chan struct{}, 1), absence: reaching, held: map[spec.Location]bool{}}
	if t.session, err = joinSession(); err != nil {
		return nil, err
	}
	if err := config.MakeDataDir(); err != nil {
		return nil, err
	}
	t.lock = flock.New(filepath.Join(config.DataDir, "run", "tray.lock"))
	if locked, err := t.lock.TryLock(); err != nil {
		return nil, fmt.Errorf("cannot lock the data directory: %w", err)
	} else if !locked {
		return nil, fmt.Errorf("%w for %s; `paddock-tray --open` opens its dashboard", ErrRunning, config.DataDir)
	}
	t.settings, t.client = config, client.Through(config, program, func() { t.change(func() { t.absence = reaching }) })
	t.ctx, t.quit = context.WithCancel(ctx)
	return t, nil
}

// Open opens the dashboard's window, with or without a tray.
func Open(ctx context.Context, config settings.Settings) error {
	program, err := findPaddock()
	if err != nil {
		return err
	}
	return openWindow(ctx, client.Through(config, program, nil), "/")
}

// findPaddock prefers the one that was installed together with this program.
func findPaddock() (string, error) {
	if self, err := os.Executable(); err == nil {
		if path, err := exec.LookPath(filepath.Join(filepath.Dir(self), "paddock")); err == nil {
			return path, nil
		}
	}
	path, err := exec.LookPath("paddock")
	if err != nil {
		return "", errors.New("found no `paddock` beside this program or on PATH; install it too")
	}
	return path, nil
}

// Run shows each new view until it is time to quit, and returns once what the tray started has stopped.
func (t *Tray) Run(show func(View)) error {
	defer func() { _ = t.lock.Unlock() }()
	t.resumeChecks()
	go t.follow()
	for {
		t.mu.Lock()
		view, quitting := t.view(), t.quitting
		t.mu.Unlock()
		if show(view); quitting {
			return t.release()
		}
		select {
		case <-t.outdated:
		case <-t.ctx.Done():
			t.change(func() { t.quitting = true })
		case <-t.session.ended():
			t.quit()
			return t.release()
		}
	}
}

func (t *Tray) change(edit func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	edit()
	select {
	case t.outdated <- struct{}{}:
	default:
	}
}

// follow goes on from one supervisor to the next, which the client starts.
func (t *Tray) follow() {
	// What had crashed before the first summary is not news.
	first, retry := true, firstRetry
	for t.ctx.Err() == nil {
		err := client.Stream(t.ctx, t.client, api.Watch, &struct{}{}, func(summary api.Summary) error {
			t.change(func() {
				if !first {
					for _, news := range crashNews(t.summary, summary, t.absence == "") {
						go t.tell(news.title, news.body)
					}
				}
				t.summary, t.absence = summary, ""
			})
			first, retry = false, firstRetry
			return nil
		})
		if t.ctx.Err() == nil {
			t.change(func() { t.absence = fmt.Sprint(err) })
			time.Sleep(retry)
			retry = min(2*retry, longestRetry)
		}
	}
}

// release does what the supervisor would do at this program's exit, so as to wait for it.
func (t *Tray) release() error {
	t.mu.Lock()
	held := maps.Clone(t.held)
	t.mu.Unlock()
	results := make(chan error)
	for location := range held {
		go func() {
			results <- t.subtract(context.Background(), api.StopRequest{Selection: api.Selection{Location: location}, Holder: probes.Self()})
		}()
	}
	var err error
	for range held {
		err = errors.Join(err, <-results)
	}
	return err
}
