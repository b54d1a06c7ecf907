// Package settings reads the PADDOCK_* variables.
package settings

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"net/netip"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/paddock-run/paddock/runtime/leases"
	"github.com/paddock-run/paddock/spec"
)

const updateURL = "https://api.github.com/repos/paddock-run/paddock"

// Settings are the knobs that are not a project's to set.
type Settings struct {
	// DataDir has no symbolic link in it, once it exists.
	DataDir string
	// envFile is PADDOCK_ENV_FILE, made absolute.
	envFile string

	// Address is where the dashboard, REST and MCP are served; its port may be 0.
	Address netip.AddrPort
	// ProxyPort and ProxyTLSPort are where hostnames are served. Either may be 0.
	ProxyPort, ProxyTLSPort int

	LogBufferLines  int
	LogFileMaxBytes int
	LogPersist      bool

	// StopGrace is zero unless it is to replace the schema's default.
	StopGrace     time.Duration
	StartSettle   time.Duration
	PortStopGrace time.Duration
	ReapOrphans   bool
	// DriftInterval is the least time between two looks at a server's contents. Zero is never.
	DriftInterval time.Duration

	// A scan of the ports serves the dashboard for PortScanTTL, and is repeated after PortScanInterval unless that is zero.
	PortScanTTL, PortScanInterval time.Duration

	StatementTimeout time.Duration
	ConnectTimeout   time.Duration

	Terminal Terminal
	// TUI makes the terminal UI the default of a foreground `up`.
	TUI bool
	// UpdateURL is the repository, in GitHub's API, whose releases `update` reads.
	UpdateURL string

	// InForce lists every variable that was read.
	InForce []Setting
}

// A Setting is one variable. Value is empty when it is not set.
type Setting struct {
	Name    string `json:"name"`
	Value   string `json:"value"`
	Default string `json:"default"`
}

// Terminal bounds the dashboard's shells.
type Terminal struct {
	Enabled         bool
	ScrollbackBytes int
	MaxSessions     int
	// IdleTimeout is how long a shell is kept with no viewer. Zero is for good.
	IdleTimeout time.Duration
}

// Load reads the environment and, for what that leaves unset, the env file.
func Load() (Settings, error) {
	dataDir, err := FindDataDir()
	if err != nil {
		return Settings{}, err
	}
	if real, err := filepath.EvalSymlinks(dataDir); err == nil {
		dataDir = real
	}
	r := reader{}
	named := os.Getenv("PADDOCK_ENV_FILE")
	if named != "" {
		named, _ = filepath.Abs(named)
	}
	r.file, err = spec.ReadEnvFile(Settings{DataDir: dataDir, envFile: named}.EnvFile(), os.LookupEnv)
	if err != nil && (named != "" || !errors.Is(err, fs.ErrNotExist)) {
		return Settings{}, err
	}
	s := Settings{
		DataDir:          dataDir,
		envFile:          named,
		Address:          r.address(),
		ProxyPort:        r.port("PADDOCK_PROXY_PORT", 4580),
		ProxyTLSPort:     r.port("PADDOCK_PROXY_TLS_PORT", 4543),
		LogBufferLines:   r.number("PADDOCK_LOG_BUFFER_LINES", 2000, 1),
		LogFileMaxBytes:  r.number("PADDOCK_LOG_FILE_MAX_BYTES", 5<<20, 1),
		LogPersist:       r.boolean("PADDOCK_LOG_PERSIST", true),
		StopGrace:        r.milliseconds("PADDOCK_STOP_GRACE_MS", 5000),
		StartSettle:      r.milliseconds("PADDOCK_START_SETTLE_MS", 1500),
		PortStopGrace:    r.milliseconds("PADDOCK_PORT_STOP_GRACE_MS", 5000),
		ReapOrphans:      r.boolean("PADDOCK_REAP_ORPHANS", true),
		DriftInterval:    r.milliseconds("PADDOCK_DRIFT_INTERVAL_MS", 30000),
		PortScanTTL:      r.milliseconds("PADDOCK_PORT_SCAN_TTL_MS", 3000),
		PortScanInterval: r.milliseconds("PADDOCK_PORT_SCAN_INTERVAL_MS", 5000),
		StatementTimeout: r.milliseconds("PADDOCK_PG_STATEMENT_TIMEOUT_MS", 15000),
		ConnectTimeout:   r.milliseconds("PADDOCK_PG_CONNECT_TIMEOUT_MS", 5000),
		TUI:              r.boolean("PADDOCK_TUI", false),
		UpdateURL:        cmp.Or(r.listed("PADDOCK_UPDATE_URL", updateURL), updateURL),
		Terminal: Terminal{
			Enabled:         r.boolean("PADDOCK_TERMINAL_ENABLED", true),
			ScrollbackBytes: r.number("PADDOCK_TERMINAL_SCROLLBACK_BYTES", 256<<10, 0),
			MaxSessions:     r.number("PADDOCK_TERMINAL_MAX_SESSIONS", 12, 1),
			IdleTimeout:     r.milliseconds("PADDOCK_TERMINAL_IDLE_TIMEOUT_MS", 900000),
		},
	}
	// Zero leaves it to the schema, so a grace of 0 becomes one that is too short to notice.
	s.StopGrace = max(s.StopGrace, time.Millisecond)
	if r.text("PADDOCK_STOP_GRACE_MS") == "" {
		s.StopGrace = 0
	}
	s.InForce = r.read
	return s, errors.Join(r.mistakes...)
}

// MakeDataDir creates the data directory, with the folder for the supervisor's lock.
func (s *Settings) MakeDataDir() error {
	err := os.MkdirAll(filepath.Join(s.DataDir, "run"), 0o700)
	if err == nil {
		s.DataDir, err = filepath.EvalSymlinks(s.DataDir)
	}
	if err != nil {
		return fmt.Errorf("cannot make the data directory: %w; set PADDOCK_DATA_DIR to a folder that you can write to", err)
	}
	return nil
}

// EnvFile returns the file that settings are read from, which need not exist.
func (s Settings) EnvFile() string { return cmp.Or(s.envFile, filepath.Join(s.DataDir, "paddock.env")) }

// ProjectDir returns the folder of a project's stored state.
func (s Settings) ProjectDir(id string) string { return filepath.Join(s.DataDir, "projects", id) }

// PassedSteps returns the file that says with which inputs a project's steps last passed.
func (s Settings) PassedSteps(id string) string { return filepath.Join(s.DataDir, "steps", id+".json") }

// HasProject reports whether a project has stored state.
func (s Settings) HasProject(id string) bool {
	_, err := os.Stat(s.ProjectDir(id))
	return err == nil
}

// HasProjectOrData also counts the data that outlasts `prune`.
func (s Settings) HasProjectOrData(id string) bool {
	// Each sort of thing has a folder, with one in it for each project.
	found, _ := fs.Glob(os.DirFS(s.DataDir), "*/"+id)
	return len(found) > 0
}

// Variables returns the settings that are paths, for a process that runs in another folder.
func (s Settings) Variables() []string {
	return []string{"PADDOCK_DATA_DIR=" + s.DataDir, "PADDOCK_ENV_FILE=" + s.envFile}
}

// FindDataDir returns the data directory, which need not exist.
func FindDataDir() (string, error) {
	if dir := os.Getenv("PADDOCK_DATA_DIR"); dir != "" {
		return filepath.Abs(dir)
	}
	dir, err := defaultDataDir()
	if err != nil {
		return "", fmt.Errorf("cannot find a place for paddock's data: %w; set PADDOCK_DATA_DIR", err)
	}
	return dir, nil
}

type reader struct {
	file     map[string]string
	mistakes []error
	read     []Setting
}

func (r *reader) text(name string) string { return cmp.Or(os.Getenv(name), r.file[name]) }

func (r *reader) listed(name string, fallback any) string {
	r.read = append(r.read, Setting{name, r.text(name), fmt.Sprint(fallback)})
	return r.text(name)
}

func (r *reader) number(name string, fallback, least int) int {
	text := r.listed(name, fallback)
	if text == "" {
		return fallback
	}
	n, err := strconv.ParseInt(text, 10, 40)
	if err != nil || int(n) < least {
		r.mistakes = append(r.mistakes, fmt.Errorf("%s is %q; set it to a whole number, %d or more", name, text, least))
	}
	return int(n)
}

func (r *reader) address() netip.AddrPort {
	text := strings.Trim(cmp.Or(r.listed("PADDOCK_HOST", "127.0.0.1"), "localhost"), "[]")
	host, _ := netip.ParseAddr(strings.Replace(text, "localhost", "127.0.0.1", 1))
	if !host.IsLoopback() {
		r.mistakes = append(r.mistakes, fmt.Errorf("PADDOCK_HOST is %q, but paddock serves loopback alone; use 127.0.0.1 or ::1, and an SSH tunnel from elsewhere", text))
	}
	return netip.AddrPortFrom(host, uint16(r.port("PADDOCK_PORT", 4599)))
}

func (r *reader) port(name string, fallback int) int {
	port := r.number(name, fallback, 0)
	if port > math.MaxUint16 || port == leases.PaseoPort {
		r.mistakes = append(r.mistakes, fmt.Errorf("%s is %d; use a port up to 65535 other than Paseo's %d, or 0 to pick one", name, port, leases.PaseoPort))
	}
	return port
}

func (r *reader) milliseconds(name string, fallback int) time.Duration {
	return time.Duration(r.number(name, fallback, 0)) * time.Millisecond
}

func (r *reader) boolean(name string, fallback bool) bool {
	text := r.listed(name, fallback)
	if text == "" {
		return fallback
	}
	value, err := strconv.ParseBool(text)
	if err != nil {
		r.mistakes = append(r.mistakes, fmt.Errorf("%s is %q; set it to true or false", name, text))
	}
	return value
}
