package doctor

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/paddock-run/paddock/internal/ppd/check"
)

func (m Machine) compiler(context.Context) (string, string) {
	host, warnings, _ := check.FindHost(m.Env, "", "")
	if host == nil {
		return Warn, strings.Join(append(warnings, "esbuild, as an APPROXIMATION; for Paseo's own, install the app or @getpaseo/cli, or set PASEO_SOURCE"), "; ")
	} else if len(warnings) > 0 {
		return Warn, strings.Join(append(warnings, host.String()), "; ")
	}
	return OK, host.String()
}

func (m Machine) hermes(context.Context) (string, string) {
	host, _, _ := check.FindHost(m.Env, "", "")
	dir, _ := os.Getwd()
	compiler, vm := check.FindHermes(m.Env, "hermesc", dir, host), check.FindHermes(m.Env, "hermes", dir, host)
	if compiler == "" && vm == "" {
		return Warn, "not found, so `ppd check` skips two rows; install react-native in the plugin, or set HERMESC and HERMES"
	}
	return OK, fmt.Sprintf("hermesc: %s; VM: %s", cmp.Or(compiler, "not found"), cmp.Or(vm, "not found"))
}
