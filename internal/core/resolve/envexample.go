package resolve

import (
	"os"
	"path/filepath"
)

// howToCreate says how to make a missing env file, from the example beside it if there is one.
func howToCreate(path string) string {
	for _, suffix := range []string{".example", ".sample", ".template", ".dist"} {
		if _, err := os.Stat(path + suffix); err == nil {
			return "copy " + filepath.Base(path) + suffix + " to it"
		}
	}
	return "create it"
}
