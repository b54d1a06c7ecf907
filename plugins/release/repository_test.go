package release

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/paddock-run/paddock/internal/base/tool"
)

func TestANewFileIsNamedThroughALinkedFolder(t *testing.T) {
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err == nil {
		err = os.Symlink(".", filepath.Join(root, "current"))
	}
	if err != nil {
		t.Fatal(err)
	}
	r := &Release{repo: tool.Shell{Dir: root}}
	if got, err := r.inRepository(filepath.Join(root, "current", changelogName)); got != changelogName {
		t.Errorf("git would be given %q (%v), want %q", got, err, changelogName)
	}
}
