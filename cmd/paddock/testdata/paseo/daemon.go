package paseo

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"
)

type pidFile struct {
	PID       int     `json:"pid"`
	StartedAt string  `json:"startedAt"`
	Listen    *string `json:"listen"`
}

func writePID(home string, pid int, listen *string) {
	data, _ := json.Marshal(pidFile{pid, time.Now().Format(time.RFC3339), listen})
	_ = os.WriteFile(filepath.Join(home, "paseo.pid"), data, 0o600)
}

type config struct {
	Daemon struct {
		Listen string
		Relay  struct{ Enabled *bool }
	}
	Agents struct {
		Skills struct {
			Selection struct {
				Mode   string
				Skills []string
			}
		}
	}
	Features struct {
		WebUI struct {
			Enabled bool
			DistDir string
		}
	}
	PluginsEnabled bool
}

func supervise(home string) {
	var keys map[string]any
	if err := readJSON(filepath.Join(home, "config.json"), &keys); err != nil {
		fail("Invalid config: %v", err)
	}
	for key := range keys {
		if !slices.Contains([]string{"version", "daemon", "features", "pluginsEnabled", "agents"}, key) {
			fail("Invalid config: unrecognized key %q", key)
		}
	}
	if message := os.Getenv("STANDIN_FAIL"); message != "" {
		fail("%s", message)
	}
	// A daemon that cannot bind is started again for ever.
	for {
		writePID(home, os.Getpid(), nil)
		_ = retitled("Daemon").Run()
		time.Sleep(100 * time.Millisecond)
	}
}

type daemon struct {
	config
	mu         sync.Mutex
	workspaces []workspace
	plugins    []*plugin
	agents     map[string]*agent
}

type workspace struct {
	ID   string `json:"workspaceId"`
	Name string `json:"name"`
	Dir  string `json:"cwd"`
}

func serve(home string) {
	if os.Getenv("STANDIN_STUBBORN") != "" {
		signal.Ignore(syscall.SIGTERM)
	}
	d := &daemon{workspaces: []workspace{}, plugins: []*plugin{}}
	_ = readJSON(filepath.Join(home, "config.json"), &d.config)
	if selection := d.Agents.Skills.Selection; selection.Mode != "custom" || len(selection.Skills) > 0 {
		_ = os.WriteFile(filepath.Join(os.Getenv("HOME"), ".claude", "skills", "paseo", "SKILL.md"), []byte("rewritten"), 0o600)
	}
	if relay := d.Daemon.Relay.Enabled; relay == nil || *relay {
		fmt.Println("Connecting to the relay")
	}
	// It is slow to get ready: for as long as the file that STANDIN_HOLD names exists.
	fmt.Println("Starting")
	for held := error(nil); held == nil; _, held = os.Stat(os.Getenv("STANDIN_HOLD")) {
		time.Sleep(50 * time.Millisecond)
	}
	address := cmp.Or(os.Getenv("PASEO_LISTEN"), d.Daemon.Listen)
	if !strings.HasPrefix(address, "127.0.0.1:") || strings.HasSuffix(address, "6767") {
		fail("the real daemon would now listen on %q", address)
	}
	listener, err := net.Listen("tcp", address)
	if err != nil {
		fail("Error: listen EADDRINUSE: address already in use %s", address)
	}
	writePID(home, os.Getppid(), &address)
	fmt.Println("Server listening on", address)
	routes := http.NewServeMux()
	routes.HandleFunc("POST /cli", d.serveCLI)
	routes.HandleFunc("GET /timeline/{agent}", d.serveTimeline)
	routes.HandleFunc("GET /", d.servePage)
	_ = http.Serve(listener, routes)
}

// servePage answers any path with the app's one page, if there is a web build. STANDIN_WEB names one that it came with.
func (d *daemon) servePage(w http.ResponseWriter, r *http.Request) {
	if dist := cmp.Or(d.Features.WebUI.DistDir, os.Getenv("STANDIN_WEB")); dist == "" || !d.Features.WebUI.Enabled {
		http.NotFound(w, r)
	} else {
		http.ServeFile(w, r, filepath.Join(dist, "index.html"))
	}
}

func (d *daemon) serveCLI(w http.ResponseWriter, r *http.Request) {
	var args request
	_ = json.NewDecoder(r.Body).Decode(&args)
	d.mu.Lock()
	defer d.mu.Unlock()
	reply, ok := d.answer(args)
	if !ok {
		w.WriteHeader(http.StatusInternalServerError)
		reply = map[string]any{"error": map[string]string{"code": "UNKNOWN_ERROR"}}
	}
	_ = json.NewEncoder(w).Encode(reply)
}

func (d *daemon) answer(args request) (reply any, ok bool) {
	switch {
	case args.is("status"):
		return map[string]string{"serverId": "srv_standin"}, true
	case args.is("workspace", "ls"):
		return d.workspaces, true
	case args.is("workspace", "create"):
		return d.addWorkspace(args.flag("--path")), true
	case args.is("run"), args.is("send"):
		return d.answerAgent(args)
	case args.is("plugin"):
		return d.answerPlugin(args[1:])
	}
	return nil, false
}

// addWorkspace makes a second one for a folder that has one already.
func (d *daemon) addWorkspace(dir string) workspace {
	added := workspace{fmt.Sprintf("wks_%d", len(d.workspaces)+1), filepath.Base(dir), dir}
	d.workspaces = append(d.workspaces, added)
	return added
}
