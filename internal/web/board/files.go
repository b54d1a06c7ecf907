package board

import (
	"crypto/sha256"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/paddock-run/paddock/internal/core/checkout"
	"github.com/paddock-run/paddock/spec"
)

// A File is a project's file as it is now. Spec is nil if it has errors.
type File struct {
	Spec        *spec.Project
	Diagnostics spec.Diagnostics
	Revision    string
}

// Files validates a file again only when it has been saved.
type Files struct {
	stopGrace time.Duration
	mu        sync.Mutex
	byPath    map[string]File
}

// Read returns the file with its override merged in.
func (f *Files) Read(location spec.Location) File {
	stamp := sha256.New()
	for _, path := range []string{location.File, spec.OverrideFile(location.File)} {
		if info, err := os.Stat(path); err == nil {
			_, _ = fmt.Fprintln(stamp, path, info.Size(), info.ModTime().UnixNano())
		}
	}
	revision := fmt.Sprintf("%x", stamp.Sum(nil)[:8])
	f.mu.Lock()
	defer f.mu.Unlock()
	file := f.byPath[location.File]
	if file.Revision != revision {
		file.Revision = revision
		file.Spec, file.Diagnostics = checkout.Load(location.File, f.stopGrace)
		for i := range file.Diagnostics {
			// A line of the file may hold a secret.
			file.Diagnostics[i].Source = ""
		}
		if f.byPath == nil {
			f.byPath = map[string]File{}
		}
		f.byPath[location.File] = file
	}
	return file
}
