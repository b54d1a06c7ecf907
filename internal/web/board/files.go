package board

import (
	"cmp"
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
	lastValid   *spec.Project
}

// Files validates a file again only when it has been saved.
type Files struct {
	stopGrace time.Duration
	mu        sync.Mutex
	byPath    map[string]File
}

// Read returns the file with its override merged in.
func (f *Files) Read(location spec.Location) File {
	f.mu.Lock()
	defer f.mu.Unlock()
	file := f.byPath[location.File]
	// The files that it names are known only once it is read, and may have been saved meanwhile.
	for file.Revision != checkout.FilesStamp(location, file.lastValid) {
		file.Revision = checkout.FilesStamp(location, file.lastValid)
		file.Spec, file.Diagnostics = checkout.Load(location.File, f.stopGrace)
		file.lastValid = cmp.Or(file.Spec, file.lastValid)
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
