package autostart

import (
	"fmt"
	"html"
	"strings"
)

// The ways to start at login.
const (
	systemd = "systemd"
	xdg     = "xdg"
	launchd = "launchd"
)

const (
	unitName     = "paddock.service"
	launchdLabel = "run.paddock.autostart"
)

// KillMode spares the supervisor and the units, which are in this service's control group.
// There is no Restart, which would bring back what the user has stopped since.
const unitTemplate = `[Unit]
Description=Paddock, and the projects that start at login

[Service]
ExecStart=%s
KillMode=process

[Install]
WantedBy=default.target
`

const desktopTemplate = `[Desktop Entry]
Type=Application
Name=Paddock
Comment=Start paddock and the chosen projects
Exec=%s
Terminal=false
`

// Without ProcessType, launchd throttles the CPU and the I/O of all that the job starts.
const plistTemplate = `<?xml version="1.0" encoding="UTF-8"?>
<!DOCTYPE plist PUBLIC "-//Apple//DTD PLIST 1.0//EN" "http://www.apple.com/DTDs/PropertyList-1.0.dtd">
<plist version="1.0">
<dict>
	<key>Label</key>
	<string>%s</string>
	<key>ProgramArguments</key>
	<array>
%s	</array>
	<key>RunAtLoad</key>
	<true/>
	<key>AbandonProcessGroup</key>
	<true/>
	<key>ProcessType</key>
	<string>Interactive</string>
</dict>
</plist>
`

// compose returns a method's file for a command line, and the form of a comment in it.
func compose(method string, args []string) (body, comment string) {
	switch method {
	case systemd:
		return fmt.Sprintf(unitTemplate, quoted(args, `\`, `\\`, `"`, `\"`, `%`, `%%`, `$`, `$$`)), "# %s\n"
	case xdg:
		// A backslash is undone twice: once in the key's value, and once in the argument.
		return fmt.Sprintf(desktopTemplate, quoted(args, `\`, `\\\\`, `"`, `\\"`, "`", "\\\\`", `$`, `\\$`, `%`, `%%`)), "# %s\n"
	default:
		var items strings.Builder
		for _, arg := range args {
			items.WriteString("\t\t<string>" + html.EscapeString(arg) + "</string>\n")
		}
		return fmt.Sprintf(plistTemplate, launchdLabel, items.String()), "<!-- %s -->\n"
	}
}

// quoted puts each argument in double quotes. escapes are pairs of a character and its spelling.
func quoted(args []string, escapes ...string) string {
	// Neither format can spell these in the name of the program, so there a shell passes it on.
	if strings.ContainsAny(args[0], `"'\%$=*?[`) {
		args = append([]string{"/bin/sh", "-c", `exec "$0" "$@"`}, args...)
	}
	escaper, words := strings.NewReplacer(escapes...), make([]string, len(args))
	for i, arg := range args {
		words[i] = `"` + escaper.Replace(arg) + `"`
	}
	return strings.Join(words, " ")
}
