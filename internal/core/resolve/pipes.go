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
	// contents maps a path to its spec.EnvFileContents.
	contents sync.Map
}

// read reads any env file, and a FIFO only until that has worked once.
func (p *Pipes) read(path, format string, lookUp func(string) (string, bool)) (spec.EnvFileContents, error) {
	if info, err := os.Stat(path); p == nil || err != nil || info.Mode()&fs.ModeNamedPipe == 0 {
		return spec.ReadEnvFileAs(path, format, lookUp)
	}
	contents, err, _ := p.reading.Do(path, func() (any, error) {
		if known, ok := p.contents.Load(path); ok {
			return known, nil
		}
		read, err := spec.ReadEnvFileAs(path, format, lookUp)
		if err == nil {
			p.contents.Store(path, read)
		}
		return read, err
	})
	return contents.(spec.EnvFileContents), err
}

// Adopt takes over what newer has read.
func (p *Pipes) Adopt(newer *Pipes) {
	for path, contents := range newer.contents.Range {
		p.contents.Store(path, contents)
	}
}

// Forget drops all that was read.
func (p *Pipes) Forget() { p.contents.Clear() }
