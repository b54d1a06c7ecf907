package importer

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/paddock-run/paddock/internal/base/lazy"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// These match the limits of a paddock.yaml.
const (
	maxBytes     = 4 << 20
	maxProcesses = 5000
)

// Find returns the files in dir to convert: a compose file and one other, if there are such. It also returns those that it passed over.
func Find(dir string) (chosen, others []string) {
	for _, names := range [][]string{
		{"compose.yaml", "compose.yml", "docker-compose.yaml", "docker-compose.yml"},
		{"Procfile.dev", "Procfile", "process-compose.yaml", "process-compose.yml", "package.json"},
	} {
		if found := filesIn(dir, names); len(found) > 0 {
			chosen, others = append(chosen, found[0]), append(others, found[1:]...)
		}
	}
	return chosen, others
}

func filesIn(dir string, names []string) (found []string) {
	for _, name := range names {
		if path := filepath.Join(dir, name); isFile(path) {
			found = append(found, path)
		}
	}
	return found
}

func isFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// readText returns a file as UTF-8 with no byte order mark and \n line ends.
func readText(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxBytes+1))
	if err != nil {
		return "", err
	}
	if len(data) > maxBytes {
		return "", fmt.Errorf("%s is larger than 4 MiB", path)
	}
	if data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data); err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data))
	if at := strings.IndexByte(text, 0); at >= 0 {
		return "", fmt.Errorf("%s:%d: this is not text, as it holds a NUL byte; save the file as UTF-8", path, lineAt(text, at))
	}
	return text, nil
}

func lineAt(text string, offset int) int {
	return 1 + strings.Count(text[:min(offset, len(text))], "\n")
}

var (
	processesKey = lazy.Regexp(`(?m)^ *["']?processes["']? *:[ \t]*([#{&*].*)?$`)
	servicesKey  = lazy.Regexp(`(?m)^["']?(services|include)["']? *:[ \t]*([#{&*\[].*)?$`)
	nestedBlock  = lazy.Regexp(`(?m)^[^\s#]+:[ \t]*\n\s*[ -] *\S`)
)

// readerFor goes by the content first, since a source may have any name.
func readerFor(path, text string) func(*draft, string) error {
	extension := strings.ToLower(filepath.Ext(path))
	switch {
	case strings.HasPrefix(strings.TrimSpace(text), "{"):
		if strings.Contains(text, `"scripts"`) || !strings.Contains(text, "processes") || filepath.Base(path) == "package.json" {
			return readPackage
		}
		return readProcessCompose
	case servicesKey().MatchString(text) && !processesKey().MatchString(text):
		return readDockerCompose
	case processesKey().MatchString(text), strings.HasPrefix(filepath.Base(path), "process-compose."),
		(extension == ".yaml" || extension == ".yml") && nestedBlock().MatchString(text):
		return readProcessCompose
	}
	return readProcfile
}
