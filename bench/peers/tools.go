package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
)

// A process is one shell command to keep running.
type process struct {
	name, command string
	// after names the server that must listen before this one starts.
	after  string
	serves bool
}

// A tool is a manager, as its users call it. Its commands run in the rig's folder.
type tool struct {
	name string
	// file and config give its configuration, with every line of output kept.
	file   string
	config func(dir string, processes []process) string
	env    func(dir string) []string

	up, status, down []string
	// log is the pattern of the file that a process's stdout goes to.
	log string
}

// floor has no commands: the rig makes the system calls itself.
var floor = tool{name: "floor", log: "%s.log"}

func asJSON(value any) string {
	text, _ := json.MarshalIndent(value, "", " ")
	return string(text)
}

var paddock = tool{
	name: "paddock", file: "paddock.yaml",
	config: func(_ string, processes []process) string {
		text := "processes:\n"
		for _, p := range processes {
			text += fmt.Sprintf("  %s:\n    command: %s\n", p.name, strconv.Quote(p.command))
			if p.serves {
				text += fmt.Sprintf("    port: auto\n    needs: [%s]\n", p.after)
			}
		}
		return text
	},
	env: func(dir string) []string {
		return []string{"PADDOCK_DATA_DIR=" + dir + "/data", "PADDOCK_PORT=0", "PADDOCK_LOG_FILE_MAX_BYTES=1073741824"}
	},
	up: []string{"paddock", "up", "-d"}, status: []string{"paddock", "status"}, down: []string{"paddock", "down"},
	log: "data/logs/*/%s.log",
}

// release is the last released paddock, under the name that linkRelease gives it.
var release = tool{
	name: "paddock-release", file: paddock.file, config: paddock.config, env: paddock.env, log: paddock.log,
	up: []string{"paddock-release", "up", "-d"}, status: []string{"paddock-release", "status"}, down: []string{"paddock-release", "down"},
}

func (t tool) isPaddock() bool { return t.name == paddock.name || t.name == release.name }

// linkRelease puts the release in a folder, if this clone has its commit.
func linkRelease(dir string) {
	cache, _ := exec.Command("bash", ".ci/build-releases").Output()
	if built, _ := filepath.Glob(filepath.Join(strings.TrimSpace(string(cache)), "*", "paddock")); len(cache) > 0 && len(built) > 0 {
		_ = os.Symlink(built[len(built)-1], filepath.Join(dir, release.name))
	}
}

var supervisord = tool{
	name: "supervisord", file: "supervisord.conf",
	config: func(dir string, processes []process) string {
		text := strings.ReplaceAll(`[supervisord]
logfile=DIR/manager.log
pidfile=DIR/manager.pid
childlogdir=DIR
[unix_http_server]
file=DIR/manager.sock
[supervisorctl]
serverurl=unix://DIR/manager.sock
[rpcinterface:supervisor]
supervisor.rpcinterface_factory=supervisor.rpcinterface:make_main_rpcinterface
`, "DIR", dir)
		for _, p := range processes {
			text += fmt.Sprintf("[program:%s]\ncommand=/bin/sh -c '%s'\ndirectory=%s\nautorestart=true\nstdout_logfile=%[3]s/%[1]s.log\nstdout_logfile_maxbytes=0\n", p.name, p.command, dir)
		}
		return text
	},
	up: []string{"supervisord", "-c", "supervisord.conf"}, status: []string{"supervisorctl", "-c", "supervisord.conf", "status"},
	down: []string{"supervisorctl", "-c", "supervisord.conf", "shutdown"},
	log:  "%s.log",
}

var pm2 = tool{
	name: "pm2", file: "ecosystem.json",
	config: func(dir string, processes []process) string {
		var apps []map[string]any
		for _, p := range processes {
			apps = append(apps, map[string]any{
				"name": p.name, "script": "/bin/sh", "args": []string{"-c", p.command}, "interpreter": "none", "out_file": dir + "/" + p.name + ".log",
			})
		}
		return asJSON(map[string]any{"apps": apps})
	},
	// The discrete mode leaves out its call home.
	env: func(dir string) []string {
		return []string{"PM2_HOME=" + dir + "/pm2", "PM2_DISCRETE_MODE=true", "PM2_DISABLE_VERSION_CHECK=true"}
	},
	up: []string{"pm2", "start", "ecosystem.json"}, status: []string{"pm2", "list"}, down: []string{"pm2", "kill"},
	log: "%s.log",
}

var processCompose = tool{
	name: "process-compose", file: "process-compose.yaml",
	config: func(dir string, processes []process) string {
		all := map[string]any{}
		for _, p := range processes {
			all[p.name] = map[string]any{
				"command": strings.ReplaceAll(p.command, "$", "$$"), "availability": map[string]string{"restart": "always"},
				"log_location": dir + "/" + p.name + ".log", "log_configuration": map[string]bool{"disable_json": true, "no_metadata": true, "no_color": true},
			}
		}
		return asJSON(map[string]any{"shell": map[string]string{"shell_command": "/bin/sh", "shell_argument": "-c"}, "processes": all})
	},
	env: func(dir string) []string {
		return []string{"PC_SOCKET_PATH=" + dir + "/manager.sock", "PC_LOG_FILE=" + dir + "/manager.log"}
	},
	up: []string{"process-compose", "up", "--detached", "--use-uds"}, status: []string{"process-compose", "process", "list", "-o", "wide", "--use-uds"},
	down: []string{"process-compose", "down", "--use-uds"},
	log:  "%s.log",
}
