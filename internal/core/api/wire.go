//go:build unix

package api

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"syscall"

	"github.com/paddock-run/paddock/probes"
	"github.com/paddock-run/paddock/reconcile"
	"github.com/paddock-run/paddock/runtime/logs"
	"github.com/paddock-run/paddock/spec"
)

// A Method names one call, and ties its request to its replies. A connection
// carries one call, as lines of JSON: the supervisor's Hello, the Call, then Replies.
type Method[Request, Reply any] string

// The calls that a supervisor answers.
const (
	Apply     Method[ApplyRequest, Accepted]           = "apply"
	Diff      Method[ApplyRequest, []reconcile.Change] = "diff"
	Stop      Method[StopRequest, Accepted]            = "stop"
	Follow    Method[FollowRequest, Event]             = "follow"
	GetStatus Method[Selection, Status]                = "status"
	// StopAll returns once every project is gone.
	StopAll Method[StopRequest, []Stopped] = "stop-all"
	// GetPlan is Diff with notes. The first release has only Diff.
	GetPlan Method[ApplyRequest, Plan] = "plan"
	// StatusIfApplied is nil unless the digest is that of the applied file.
	StatusIfApplied Method[Selection, *Status]           = "status-if-applied"
	StatusAll       Method[struct{}, []Status]           = "status-all"
	Logs            Method[LogsRequest, []logs.Entry]    = "logs"
	Env             Method[EnvRequest, Environment]      = "env"
	Ports           Method[int, []Port]                  = "ports"
	StopPort        Method[StopPortRequest, PortStopped] = "stop-port"
	Prune           Method[PruneRequest, []Pruned]       = "prune"
	// AppliedFile is nil unless the digest is that of the applied file.
	AppliedFile Method[Selection, *spec.Project] = "applied-file"
	// Clusters returns those that are named, or all that the file declares.
	Clusters    Method[EnvRequest, []Cluster]            = "clusters"
	Data        Method[DataRequest, []StoredData]        = "data"
	ResolveStep Method[StepRequest, ResolvedStep]        = "resolve-step"
	Discard     Method[Selection, struct{}]              = "discard"
	Pull        Method[PullRequest, PullEvent]           = "pull"
	Checkouts   Method[spec.Location, []CheckoutSummary] = "checkouts"
	Focus       Method[Selection, Focused]               = "focus"
	// Applied lists the projects, each with its last applied file.
	Applied Method[struct{}, []Selection] = "applied"
	// Remember puts a project on the dashboard, and starts nothing.
	Remember Method[ApplyRequest, struct{}] = "remember"
	// Dashboard returns the dashboard's URL, and has the supervisor wait for a browser.
	Dashboard Method[struct{}, string] = "dashboard"
	// Watch sends a Summary at once, and again whenever it changes.
	Watch Method[struct{}, Summary] = "watch"
	// Attach is followed by Keystrokes from the client.
	Attach Method[Selection, []byte] = "attach"
	// Leave ends a client's stay, and tells whether the supervisor leaves with it.
	Leave Method[struct{}, bool] = "leave"
	// Retire asks the supervisor to make way for a newer one.
	Retire Method[struct{}, bool] = "retire"
)

// A Hello opens every connection.
type Hello struct {
	Build      Build           `json:"build"`
	Supervisor probes.Identity `json:"supervisor"`
	// Freedom is the supervisor's own unit.Freedom.
	Freedom string `json:"freedom,omitempty"`
}

// A Call is the client's one request.
type Call struct {
	Method  string          `json:"method"`
	Request json.RawMessage `json:"request"`
}

// An Exchange is one call, apart from how it travels.
type Exchange struct {
	Call
	// Send passes one reply to the caller.
	Send func(reply any) error
	// Receive reads what the caller sends after its request.
	Receive func(into any) error
}

// A Handler answers calls. The service is one.
type Handler interface {
	Handle(ctx context.Context, exchange Exchange) error
}

// A Reply ends a call, with or without an error. The lines before it are {"value": …}.
type Reply struct {
	End   bool   `json:"end,omitempty"`
	Error *Error `json:"error,omitempty"`
}

// SocketPath returns where the supervisor of a data directory listens.
func SocketPath(dataDir string) string {
	// macOS allows 103 bytes.
	if path := filepath.Join(dataDir, "run", "supervisor.sock"); len(path) <= 103 {
		return path
	}
	sum := sha256.Sum256([]byte(dataDir))
	return fmt.Sprintf("/tmp/paddock-%d/%x.sock", os.Getuid(), sum[:8])
}

// LogPath returns the supervisor's own log.
func LogPath(dataDir string) string { return filepath.Join(dataDir, "run", "supervisor.log") }

// CheckPrivate makes sure that nobody else can have put a socket in dir, since
// whoever answers there is sent the caller's environment.
func CheckPrivate(dir string) error {
	info, err := os.Lstat(dir)
	if err != nil {
		return err
	}
	if !info.IsDir() || int(info.Sys().(*syscall.Stat_t).Uid) != os.Getuid() || info.Mode().Perm()&0o022 != 0 {
		return Refusef("%s is not a private folder of this user; remove it, or set PADDOCK_DATA_DIR to a folder of your own", dir)
	}
	return nil
}
