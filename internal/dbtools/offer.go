package dbtools

import (
	"fmt"
	"os/user"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/paddock-run/paddock/internal/base/lazy"
	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/resolve"
	"github.com/paddock-run/paddock/probes"
)

// offer gives each cluster its YAML, or the reason that it has none.
func (s Search) offer(found []Found) {
	// The file reserves the first two, and YAML reads the others as values.
	taken := append([]string{"env", "project", "null", "true", "false"}, s.Taken...)
	for i := range found {
		cluster := &found[i]
		if reason := s.spokenFor(cluster.DataDir); reason != "" {
			cluster.Reason = &reason
		} else if !utf8.ValidString(cluster.DataDir) {
			cluster.Reason = new("YAML cannot hold its path")
		}
		if cluster.Reason == nil {
			name := freeName(filepath.Base(cluster.DataDir), taken)
			taken = append(taken, name)
			cluster.YAML = new(declaration(name, *cluster))
		}
	}
}

func (s Search) spokenFor(dir string) string {
	for _, cluster := range s.Declared {
		if probes.SameFile(cluster.Server.DataDir, dir) {
			return "declared as " + cluster.ID
		}
	}
	if s.isPaddocks(dir) {
		return "made by paddock"
	}
	return ""
}

func (s Search) isPaddocks(dir string) bool {
	return slices.ContainsFunc(s.made, func(made string) bool { return probes.SameFile(made, dir) })
}

var notInName = lazy.Regexp(`[^a-z0-9_]+`)

func freeName(folder string, taken []string) string {
	base := strings.Trim(notInName().ReplaceAllString(strings.ToLower(folder), "-"), "-_")
	if base == "" || base[0] <= '9' {
		base = "pg" + base
	}
	name := base
	for n := 2; slices.ContainsFunc(taken, func(other string) bool { return strings.EqualFold(other, name) }); n++ {
		name = fmt.Sprint(base, "-", n)
	}
	return name
}

func declaration(name string, cluster Found) string {
	text := "  " + name + ":\n"
	field := func(key string, value *string) {
		if value != nil && utf8.ValidString(*value) {
			// Go's escapes are YAML's too.
			text += "    " + key + ": " + strconv.Quote(resolve.Literal(*value)) + "\n"
		}
	}
	field("data_dir", &cluster.DataDir)
	// A running server's port may come from its command line, and so be lost at its next start.
	if cluster.Running && cluster.Port != nil {
		text += fmt.Sprintf("    port: %d\n", *cluster.Port)
	}
	field("bin_dir", cluster.BinDir)
	field("log_file", cluster.LogFile)
	// initdb names the superuser after the account that runs it.
	if self, err := user.Current(); err != nil || self.Username != api.Value(cluster.Account) {
		field("user", cluster.Account)
	}
	return text
}
