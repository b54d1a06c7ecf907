// Package supervisor is the one process of a data directory that runs the
// service, and answers for it on a private socket.
package supervisor

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/gofrs/flock"
	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/client"
	"github.com/paddock-run/paddock/internal/core/settings"
	"github.com/paddock-run/paddock/internal/core/version"
	"github.com/paddock-run/paddock/internal/engine/service"
	"github.com/paddock-run/paddock/internal/mcp"
	"github.com/paddock-run/paddock/internal/proxy"
	"github.com/paddock-run/paddock/internal/supervisor/kinds"
	"github.com/paddock-run/paddock/internal/web"
	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/runtime/unit"
)

// ErrRunning means that another supervisor holds the data directory.
var ErrRunning = errors.New("another supervisor is running")

const (
	// firstClientWait is how long one that was started on demand waits for its starter.
	firstClientWait = 3 * time.Second
	// An HTTP client cannot start a supervisor, so one that has stopped everything counts as attached this long.
	httpLinger = 10 * time.Minute
)

type supervisor struct {
	service  *service.Service
	web      *web.Server
	hello    api.Hello
	socket   string
	listener *net.UnixListener
	onDemand bool
	// news wakes the loop that decides whether to leave.
	news chan struct{}

	mu      sync.Mutex
	clients int
	// expecting is true until a first client has come or is given up on.
	expecting bool
	leaving   bool
	// lastHTTP is when a request last ended, unless a command has said goodbye since.
	lastHTTP time.Time
	// invited is true from `paddock open` until its goodbye, which counts as a request.
	invited bool
}

// Run supervises until ctx ends or a newer paddock takes over. On demand, it
// also leaves when nothing is wanted and no client is attached, and leaves what
// runs for the next supervisor. Otherwise the end of ctx stops all but the databases.
func Run(ctx context.Context, config settings.Settings, onDemand bool) error {
	s := &supervisor{socket: api.SocketPath(config.DataDir), onDemand: onDemand, expecting: true, news: make(chan struct{}, 1)}
	// The first spawn will need this, and it takes a shell to read.
	go unit.Inheritance()
	go growDescriptorTable()
	go prepareForUp()
	lock := flock.New(filepath.Join(config.DataDir, "run", "supervisor.lock"))
	if locked, err := lock.TryLock(); err != nil {
		return fmt.Errorf("cannot lock the data directory: %w", err)
	} else if !locked {
		return ErrRunning
	}
	defer func() { _ = lock.Unlock() }()

	log := &logFile{path: api.LogPath(config.DataDir)}
	defer log.flush()
	var err error
	s.service, err = service.Open(service.Options{Settings: config, Kinds: kinds.All, Log: slog.New(slog.NewTextHandler(log, nil)), Changed: s.wake})
	if err != nil {
		return err
	}
	defer s.service.Close()
	server, err := web.Listen(s.service, config, mcpHandler(s.service, config), s.admitOverHTTP)
	if err != nil {
		s.service.SetURL("", err)
	} else {
		defer server.Close()
		s.web = server
		s.service.SetURL(server.URL, nil)
	}
	hostnames := proxy.New(s.service, config.DataDir)
	defer hostnames.Close()
	s.service.SetProxy(hostnames)
	s.hello = api.Hello{Build: version.Build(), Supervisor: probes.Self(), Freedom: unit.Freedom()}
	if err := s.listen(); err != nil {
		return err
	}
	defer func() { _ = s.listener.Close() }()
	if !onDemand {
		announce(server, err)
	}
	defer s.beginLeaving()
	s.stay(ctx, lock)
	if !onDemand && ctx.Err() != nil {
		fmt.Fprintln(os.Stderr, "Stopping all but PostgreSQL; press Ctrl-C again to leave that to the next supervisor.")
		return s.service.StopTransient(context.WithoutCancel(ctx))
	}
	return nil
}

// mcpHandler builds the tools on first use, which most supervisors never see.
func mcpHandler(running *service.Service, config settings.Settings) http.Handler {
	tools := sync.OnceValue(func() http.Handler { return mcp.Handler(client.Within(running), config) })
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { tools().ServeHTTP(w, r) })
}

func announce(server *web.Server, err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, "warning:", err)
	} else {
		fmt.Fprintf(os.Stderr, "The dashboard is at %s, REST at /api, and MCP at /mcp.\n", server.URL)
	}
	fmt.Fprintln(os.Stderr, "Supervising. Ctrl-C stops all but PostgreSQL.")
}

func (s *supervisor) wake() {
	select {
	case s.news <- struct{}{}:
	default:
	}
}

// listen may replace a socket, since the lock shows that it is stale.
func (s *supervisor) listen() error {
	dir := filepath.Dir(s.socket)
	_ = os.Mkdir(dir, 0o700)
	if err := api.CheckPrivate(dir); err != nil {
		return err
	}
	_ = os.Remove(s.socket)
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: s.socket})
	if err == nil {
		err = os.Chmod(s.socket, 0o600)
	}
	if err != nil {
		return fmt.Errorf("cannot open the supervisor's socket: %w", err)
	}
	s.listener = listener
	go s.accept(listener)
	return nil
}

func (s *supervisor) accept(listener net.Listener) {
	for {
		conn, err := listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		} else if err != nil {
			// Out of descriptors, most likely; some may be freed.
			time.Sleep(50 * time.Millisecond)
			continue
		}
		go s.serve(conn)
	}
}

// decideToLeave disregards as many clients as are just saying goodbye.
func (s *supervisor) decideToLeave(departing int) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if departing > 0 && s.invited {
		s.lastHTTP, s.invited = time.Now(), false
	} else if departing > 0 {
		s.lastHTTP = time.Time{}
	}
	if s.onDemand && !s.expecting && time.Since(s.lastHTTP) > httpLinger && s.clients == departing && s.service.Idle() {
		s.leaving = true
	}
	return s.leaving
}

// beginLeaving sends the calls under way to the next supervisor, since this one's end may fail them.
func (s *supervisor) beginLeaving() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.leaving = true
}
