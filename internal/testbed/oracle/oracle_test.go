package oracle

import (
	"fmt"
	"go/build"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestItImportsTheStandardLibraryAlone(t *testing.T) {
	self, err := build.ImportDir(".", 0)
	if err != nil || len(self.IgnoredGoFiles) > 0 {
		t.Fatalf("cannot read the imports of every file: %v %v", err, self.IgnoredGoFiles)
	}
	for _, path := range self.Imports {
		if first, _, _ := strings.Cut(path, "/"); strings.Contains(first, ".") {
			t.Errorf("it imports %s", path)
		}
	}
}

// want takes the promise that is to be broken, or "" for none.
func want(t *testing.T, promise string, err error) {
	t.Helper()
	if (err == nil) != (promise == "") || err != nil && !strings.HasPrefix(err.Error(), promise) {
		t.Errorf("got %v, want %q", err, promise)
	}
}

func listener(t *testing.T) (file *os.File, port int) {
	l, err := net.ListenTCP("tcp4", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
	if err == nil {
		file, err = l.File()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = l.Close(), file.Close() })
	return file, l.Addr().(*net.TCPAddr).Port
}

func TestEachSourceSeesEachBrokenPromise(t *testing.T) {
	native := machine
	for _, machine = range []source{native, tools{}} {
		t.Run(fmt.Sprintf("%T", machine), func(t *testing.T) {
			for _, program := range []string{"ps", "lsof"} {
				if _, err := exec.LookPath(program); err != nil && machine == (tools{}) {
					t.Skipf("missing program: %s", program)
				}
			}
			root, _ := filepath.EvalSymlinks(t.TempDir())
			start := func(files ...*os.File) (Sight, func()) {
				cmd := exec.Command("sh", "-c", "echo; read -r line")
				cmd.Dir, cmd.ExtraFiles = root, files
				in, _ := cmd.StdinPipe()
				out, _ := cmd.StdoutPipe()
				want(t, "", cmd.Start())
				end := func() { _, _ = in.Close(), cmd.Wait() }
				t.Cleanup(end)
				_, _ = out.Read(make([]byte, 1))
				sight, err := Look(root)
				want(t, "", err)
				return sight, end
			}
			socket, ours := listener(t)
			_, strangers := listener(t)
			sight, end := start(socket)
			first, err := sight.Once(root, "sh -c echo")
			want(t, "", err)
			want(t, "", sight.Serves(root, ours))
			want(t, readyMeansOurs, sight.Serves(root, strangers))
			want(t, stoppedMeansGone, sight.Gone(root))
			want(t, "", sight.Gone(root+"/other"))
			want(t, stoppedMeansGone, Ended(first))
			want(t, "", Kept(first))

			sight, _ = start()
			want(t, nothingLost, sight.AtMostOnce(root, "sh"))
			end()
			want(t, "", sight.AtMostOnce(root, "sh"))
			want(t, nothingLost, Kept(first))
			want(t, noHarm, Unharmed(sight))
		})
	}
	machine = native
}

func TestALedgerMissesNoWrite(t *testing.T) {
	ledger := Ledger{acknowledged: map[int64]bool{1: true, 2: false, 3: true}}
	for stored, promise := range map[string]string{"1 3": "", "3 2 1": "", "1 2": nothingLost, "1 3 3": nothingLost, "1 3 4": noHarm} {
		want(t, promise, ledger.compare(stored))
	}
}
