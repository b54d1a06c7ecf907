// Package fakeagent holds a Paseo provider that plays scripted turns and needs no account.
package fakeagent

import (
	"embed"
	"io/fs"
	"os"
	"path/filepath"
)

// ID is both the plugin's and the provider's.
const ID = "fake-agent"

//go:embed plugin
var files embed.FS

// Dir is where a dev home keeps the plugin.
func Dir(home string) string { return filepath.Join(home, "ppd-plugins", ID) }

// Write puts this release's plugin into a dev home.
func Write(home string) error {
	if err := os.RemoveAll(Dir(home)); err != nil {
		return err
	}
	plugin, _ := fs.Sub(files, "plugin")
	return os.CopyFS(Dir(home), plugin)
}
