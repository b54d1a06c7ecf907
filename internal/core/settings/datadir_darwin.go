package settings

import (
	"os"
	"path/filepath"
)

func defaultDataDir() (string, error) {
	support, err := os.UserConfigDir()
	return filepath.Join(support, "paddock"), err
}
