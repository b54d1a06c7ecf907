package settings

import (
	"os"
	"path/filepath"
)

func defaultDataDir() (string, error) {
	if base := os.Getenv("XDG_DATA_HOME"); filepath.IsAbs(base) {
		return filepath.Join(base, "paddock"), nil
	}
	home, err := os.UserHomeDir()
	return filepath.Join(home, ".local", "share", "paddock"), err
}
