package scaffold

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/paddock-run/paddock/internal/ppd/guard"
	"github.com/paddock-run/paddock/internal/ppd/manifest"
	"github.com/paddock-run/paddock/internal/ppd/paseo"
)

const (
	sdk = "@getpaseo/plugin"
	// oldestPaseo is the first release that the templates run on.
	oldestPaseo = "0.11.2"
)

// A Base is the part of a new plugin that depends on the version of Paseo.
type Base struct {
	// Requires is the manifest's range of Paseo versions.
	Requires        string
	devDependencies map[string]string
	compilerOptions map[string]any
}

// BuiltIn is the base for the Paseo that paddock knows.
func BuiltIn() Base {
	return Base{
		Requires: ">=" + paseo.KnownVersion,
		devDependencies: map[string]string{
			sdk: paseo.KnownVersion, "@tanstack/react-query": "^5.90.11", "@types/react": "~19.2.0",
			"react": "19.1.0", "react-native": "0.81.5", "typescript": "^5.9.3", "zod": "^4.4.3",
		},
		compilerOptions: map[string]any{
			"target": "ES2020", "module": "ESNext", "moduleResolution": "Bundler", "lib": []any{"ES2023"}, "types": []any{"react"},
			"jsx": "react-jsx", "strict": true, "skipLibCheck": true, "noEmit": true, "esModuleInterop": true,
		},
	}
}

// FromInit reads the base from what `paseo plugin init` writes into a temporary folder.
func FromInit(ctx context.Context, env guard.Env, bin, id string) (Base, error) {
	scratch, err := os.MkdirTemp("", "ppd-init-")
	if err != nil {
		return Base{}, err
	}
	defer func() { _ = os.RemoveAll(scratch) }()
	dir, err := paseo.Init(ctx, env, bin, scratch, id)
	if err != nil {
		return Base{}, err
	}
	plugin, pluginErr := manifest.Read(dir)
	pkg, packageErr := manifest.ReadPackage(dir)
	var config struct{ CompilerOptions map[string]any }
	text, _ := os.ReadFile(filepath.Join(dir, "tsconfig.json"))
	if errors.Join(pluginErr, packageErr, json.Unmarshal(text, &config)) != nil || config.CompilerOptions == nil {
		return Base{}, fmt.Errorf("`paseo plugin init` did not write the files that Paseo %s writes", paseo.KnownVersion)
	}
	versions, _ := manifest.ParseRange(plugin.Requires)
	if manifest.Compare(versions.Lowest("0.0.0"), oldestPaseo) < 0 || pkg.DevDependencies[sdk] == "" {
		return Base{}, fmt.Errorf("this Paseo is older than %s, which the templates need; update it before you run the plugin", oldestPaseo)
	}
	return Base{plugin.Requires, pkg.DevDependencies, config.CompilerOptions}, nil
}
