//go:build unix

package process

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/paddock-run/paddock/internal/base/lazy"
	"github.com/paddock-run/paddock/internal/core/kind"
	"github.com/paddock-run/paddock/internal/core/resolve"
)

// Advise implements kind.Advising. An inherited variable is no reason to restart, so a process
// can go on with what an earlier shell gave it. This says what its next start will change.
func (r *runner) Advise(definition kind.Definition) []string {
	next := definition.Launch.(launch)
	notes := slices.Clone(next.notes)
	in := r.Get(definition.ID)
	if in == nil || len(next.Args) == 0 {
		return notes
	}
	rec := in.record.Get()
	if rec.Ending != nil || len(rec.Launch.Args) == 0 {
		return notes
	}
	lost, changed := inheritedChanges(rec, definition)
	if len(lost) > 0 {
		notes = append(notes, "its next start will lack "+someOf(lost)+", from the shell of an earlier `up`; to keep that, put it in `env`")
	}
	if len(changed) > 0 {
		notes = append(notes, "its next start will take "+someOf(changed)+" from this shell, which differs from the one that started it")
	}
	searchesAlike := rec.Launch.Dir == next.Dir && slices.Equal(rec.Launch.Env, next.Env)
	if name := programName(next.Args); name != "" && name == programName(rec.Launch.Args) && !searchesAlike {
		if before, after := rec.Launch.locate(name), next.locate(name); before != after && before != "" && after != "" {
			notes = append(notes, fmt.Sprintf("%s is now %s, and was %s when it started; `paddock restart` switches it", name, after, before))
		}
	}
	return notes
}

// ofTheSession matches the variables by which shells, terminals and editors tell one window from
// another. They differ between any two, and nobody sets them for a program.
var ofTheSession = lazy.Regexp(`^(_.*|PATH|MANPATH|INFOPATH|(OLD)?PWD|SHLVL|COLUMNS|LINES|PS[1-4]|PROMPT.*|HIST.*|LS_?COLORS|LESS.*|PAGER|EDITOR|VISUAL|` +
	`(COLOR)?TERM.*|COLORFGBG|LC_TERMINAL.*|WINDOW.*|DISPLAY|WAYLAND_.*|STY|TMUX.*|ZELLIJ.*|SSH_.*|GPG_TTY|XDG_(SESSION|SEAT|VTNR).*|DBUS_.*|GNOME_.*|KONSOLE_.*|VTE_.*|` +
	`ITERM_.*|KITTY_.*|WEZTERM_.*|ALACRITTY_.*|GHOSTTY_.*|WARP_.*|WT_.*|WSL_.*|XPC_.*|SECURITYSESSIONID|VSCODE_.*|CURSOR_.*|GIT_ASKPASS|IDEA_.*|CLAUDE.*|CODEX_.*|` +
	`ZSH.*|ZDOTDIR|STARSHIP_.*|ATUIN_.*|DIRENV_.*|MISE_.*|NVM_.*|FNM_.*|npm_.*|PADDOCK_.*|INVOCATION_ID|JOURNAL_STREAM)$`)

func inheritedChanges(rec record, definition kind.Definition) (lost, changed []string) {
	next := definition.Launch.(launch)
	if slices.Equal(rec.Launch.Env, next.Env) {
		return nil, nil
	}
	declared := map[string]bool{}
	for _, field := range slices.Concat(rec.Fields, definition.Fields) {
		declared[field.Path] = true
	}
	for name := range rec.Launch.Ports {
		declared["env."+resolve.PortVariable(name)] = true
	}
	now := resolve.Variables(next.Env.Strings())
	for name, value := range resolve.Variables(rec.Launch.Env.Strings()) {
		switch nextValue, kept := now[name]; {
		case kept && nextValue == value, declared["env."+name], ofTheSession().MatchString(name):
		case kept:
			changed = append(changed, name)
		default:
			lost = append(lost, name)
		}
	}
	return lost, changed
}

func someOf(names []string) string {
	const most = 5
	slices.Sort(names)
	if len(names) > most {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}

// programName returns the program that a command begins with, which for a script is its first plain word.
func programName(args []string) string {
	if len(args) != 3 || args[0] != "/bin/sh" {
		return args[0]
	}
	for word := range strings.FieldsSeq(args[2]) {
		if word != "exec" && !strings.Contains(word, "=") {
			return word
		}
	}
	return ""
}

// locate follows links, since some version managers give each shell its own link to one program.
func (l launch) locate(name string) string {
	path, err := l.command([]string{name}).Program()
	if err != nil {
		return ""
	}
	real, _ := filepath.EvalSymlinks(path)
	return real
}
