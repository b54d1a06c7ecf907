package resolve

import (
	"io/fs"
	"os"
	"sync"

	"github.com/paddock-run/paddock/spec"
	"golang.org/x/sync/singleflight"
)

// Pipes remembers the env files that are FIFOs, as a secret manager's are. Reading one
// uses it up, so the starts that follow an apply must get what the apply got.
// The zero value is empty, and safe to share.
type Pipes struct {
	reading singleflight.Group
	// variables maps a path to its map of variables.
	variables sync.Map
}

// read reads any env file, and a FIFO only until that has worked once.
func (p *Pipes) read(path string, lookUp func(string) (string, bool)) (map[string]string, error) {
	if info, err := os.Stat(path); p == nil || err != nil || info.Mode()&fs.ModeNamedPipe == 0 {
		return spec.ReadEnvFile(path, lookUp)
	}
	variables, err, _ := p.reading.Do(path, func() (any, error) {
		if known, ok := p.variables.Load(path); ok {
			return known, nil
		}
		read, err := spec.ReadEnvFile(path, lookUp)
		if err == nil {
			p.variables.Store(path, read)
		}
		return read, err
	})
	return variables.(map[string]string), err
}

// Adopt takes over what newer has read.
func (p *Pipes) Adopt(newer *Pipes) {
	for path, variables := range newer.variables.Range {
		p.variables.Store(path, variables)
	}
}

// Forget drops all that was read.
func (p *Pipes) Forget() { p.variables.Clear() }
