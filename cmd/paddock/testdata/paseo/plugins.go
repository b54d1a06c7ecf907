package paseo

import (
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"time"
)

type plugin struct {
	ID           string `json:"id"`
	Path         string `json:"path"`
	Status       string `json:"status"`
	Error        string `json:"error,omitempty"`
	Installation struct {
		Identity map[string]string `json:"identity"`
	} `json:"installation"`

	child *exec.Cmd
	logs  []logLine
}

type logLine struct {
	Sequence  int    `json:"sequence"`
	Timestamp string `json:"timestamp"`
	Stream    string `json:"stream"`
	Message   string `json:"message"`
}

func (d *daemon) answerPlugin(args request) (reply any, ok bool) {
	id := args[1]
	if args.is("install") {
		id = args.flag("--id")
	}
	i := slices.IndexFunc(d.plugins, func(p *plugin) bool { return p.ID == id })
	switch {
	case args.is("ls"):
		return d.plugins, true
	case args.is("install") && i < 0:
		return d.install(id, args[1], args.flag("--path"))
	case i < 0:
		return nil, false
	}
	switch p := d.plugins[i]; {
	case args.is("reload"):
		return p, d.load(p)
	case args.is("remove"):
		p.stop()
		d.plugins = slices.Delete(d.plugins, i, i+1)
		return p, true
	case args.is("logs"):
		return p.logs, true
	}
	return nil, false
}

func (d *daemon) install(id, source, folder string) (*plugin, bool) {
	p := &plugin{ID: id, Path: source}
	p.Installation.Identity = map[string]string{"kind": "directory", "path": source}
	if remote, _ := url.Parse(source); !filepath.IsAbs(source) {
		clone, _ := os.MkdirTemp(os.Getenv("PASEO_HOME"), "plugin-")
		if remote == nil || remote.Scheme != "file" || exec.Command("git", "clone", "-q", source, clone).Run() != nil {
			return nil, false
		}
		p.Path, p.Installation.Identity = filepath.Join(clone, folder), map[string]string{"kind": "git", "remote": source, "pluginPath": folder}
	}
	// It stays configured even if it fails.
	d.plugins = append(d.plugins, p)
	return p, d.load(p)
}

// load runs no code: it takes the server entry's first console.log or throw as having happened.
func (d *daemon) load(p *plugin) bool {
	p.stop()
	p.Error = ""
	if !d.PluginsEnabled {
		return true
	}
	p.log("[paseo] Loading plugin")
	source, _ := os.ReadFile(filepath.Join(p.Path, "index.server.ts"))
	if printed := regexp.MustCompile(`console\.log\("(.*?)"\)`).FindSubmatch(source); printed != nil {
		p.log(string(printed[1]))
	}
	if thrown := regexp.MustCompile(`throw new Error\("(.*?)"\)`).FindSubmatch(source); thrown != nil {
		p.Error = string(thrown[1])
	} else if entries, _ := filepath.Glob(filepath.Join(p.Path, "index.*.ts*")); len(entries) == 0 {
		p.Error = "Plugin entry points are missing"
	}
	if p.Error != "" {
		p.Status = "failed"
		return false
	}
	p.child, p.Status = retitled("Plugin"), "running"
	p.log("[paseo] Plugin ready")
	return p.child.Start() == nil
}

func (p *plugin) log(message string) {
	p.logs = append(p.logs, logLine{len(p.logs) + 1, time.Now().UTC().Format(time.RFC3339), "stdout", message})
}

func (p *plugin) stop() {
	if p.child != nil && p.child.Process.Kill() == nil {
		_ = p.child.Wait()
	}
	p.child, p.Status = nil, "disabled"
}
