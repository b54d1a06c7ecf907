package logs

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"
)

func storedFiles(t *testing.T, root string) map[string]fs.FileInfo {
	t.Helper()
	files := map[string]fs.FileInfo{}
	must(t, filepath.Walk(root, func(path string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			files[strings.TrimPrefix(path, root+"/")] = info
		}
		return err
	}))
	return files
}

func TestRotationBoundsPrivateFiles(t *testing.T) {
	lines := numbered(0, 1000)
	for name, chunks := range map[string][]string{"one write": {strings.Join(lines, "")}, "a write a line": lines} {
		t.Run(name, func(t *testing.T) {
			s := openAt(t, tempDir(t), Options{Persist: true, MaxFileBytes: 1000})
			say(t, s, "shop/api", chunks...)
			files := storedFiles(t, filepath.Join(s.root, project))
			for _, name := range []string{"shop/api.log", "shop/api.idx", "shop/api.log.1", "shop/api.idx.1"} {
				if info := files[name]; len(files) != 4 || info == nil || info.Size() > 1000 || info.Mode() != 0o600 {
					t.Fatalf("%s is %+v, among %d files", name, info, len(files))
				}
			}
			kept := readAll(t, s)
			wantMessages(t, kept, lines[len(lines)-len(kept):]...)
			wantMessages(t, read(t, s, Query{Tail: -1, FromSeq: kept[0].Seq}), messages(kept)...)
			wantMessages(t, read(t, s, Query{Tail: -1, FromSeq: kept[0].Seq - 1}), append([]string{"<gap>"}, messages(kept)...)...)
		})
	}
}

func TestMemoryKeepsTheLastLinesAndNoText(t *testing.T) {
	s := openAt(t, tempDir(t), Options{MemoryLines: 3})
	say(t, s, "web", "kept\n")
	say(t, s, "api", "1\n", "2\n3\n4\n", "5\n")
	wantMessages(t, readAll(t, s), "kept", "3", "4", "5")
	wantMessages(t, read(t, s, Query{Tail: -1, FromSeq: 3}), "<gap>", "3", "4", "5")
	if files := storedFiles(t, s.root); len(files) != 1 || files[sequenceFile] == nil {
		t.Errorf("stored %v", files)
	}
}

func TestReadOnlyCreatesNothing(t *testing.T) {
	root := filepath.Join(tempDir(t), "logs")
	s := OpenReadOnly(root)
	say(t, s, "api", "ignored\n")
	wantMessages(t, read(t, s, Query{Tail: -1, Follow: true}))
	wantMessages(t, read(t, s, Query{Tail: 5, IDs: []string{"api"}}))
	if err := s.Remove(project); !errors.Is(err, errReadOnly) {
		t.Errorf("Remove returned %v", err)
	}
	must(t, s.Close())
	if _, err := os.Stat(root); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the root exists: %v", err)
	}
}

func TestRemoveDeletesOneProject(t *testing.T) {
	inBothModes(t, func(t *testing.T, persist bool) {
		s := openAt(t, tempDir(t), Options{Persist: persist})
		w := s.Writer(project, "api", Stdout, WriterOptions{})
		write(t, w, "before\n")
		for _, bad := range []string{"", ".", "..", "a/b"} {
			if s.Remove(bad) == nil {
				t.Errorf("removed %q", bad)
			}
		}
		must(t, s.Remove("another"))
		wantMessages(t, readAll(t, s), "before")
		must(t, s.Remove(project))
		write(t, w, "after\n")
		wantMessages(t, readAll(t, s), "after")
	})
}

func TestOpenFilesAreCappedAndClosedWhenIdle(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := openPersistent(t)
		openLogs := func() int {
			s.mu.Lock()
			defer s.mu.Unlock()
			return len(s.backend.(*disk).open)
		}
		const resources = maxOpenLogs + 20
		lines := numbered(0, 2*resources)
		for i, line := range lines {
			say(t, s, fmt.Sprint("p", i%resources), line)
		}
		busy := openLogs()
		time.Sleep(2 * holdOpen)
		if idle := openLogs(); busy != maxOpenLogs || idle != 0 {
			t.Errorf("%d logs were open when busy and %d when idle", busy, idle)
		}
		wantMessages(t, readAll(t, s), lines...)
	})
}

func TestLogThatSomeoneEmptiedOrDeletedCarriesOn(t *testing.T) {
	for name, disturb := range map[string]func(path string) error{
		"emptied":        func(path string) error { return os.Truncate(path, 0) },
		"deleted":        os.Remove,
		"folder deleted": func(path string) error { return os.RemoveAll(filepath.Dir(path)) },
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				s := openPersistent(t)
				say(t, s, "api", "before\n")
				must(t, disturb(s.path(project, "api")))
				time.Sleep(2 * holdOpen)
				say(t, s, "api", "after\n")
				wantMessages(t, readAll(t, s), "after")
			})
		})
	}
}

// limitFileSize makes writes past size fail part-way, as on a full disk, until the returned function is called.
func limitFileSize(t *testing.T, size uint64) (lift func()) {
	var before syscall.Rlimit
	must(t, syscall.Getrlimit(syscall.RLIMIT_FSIZE, &before))
	must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: size, Max: before.Max}))
	return func() { must(t, syscall.Setrlimit(syscall.RLIMIT_FSIZE, &before)) }
}

func TestFullDiskDropsOutputAndRecovers(t *testing.T) {
	// The limit is for a whole process, and would hit the files of `go test` too.
	const isolated = "PADDOCK_TEST_ISOLATED"
	if os.Getenv(isolated) == "" {
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), isolated+"=1")
		if output, err := child.CombinedOutput(); err != nil {
			t.Fatalf("%v\n%s", err, output)
		}
		return
	}
	for name, lost := range map[string]string{"text": strings.Repeat("lost\n", 100), "index": "lost\n"} {
		t.Run("in the "+name, func(t *testing.T) {
			s := openPersistent(t)
			seen := 0
			w := s.Writer(project, "api", Stdout, WriterOptions{OnLines: func([]byte) { seen++ }})
			write(t, w, "before\n")
			lift := limitFileSize(t, headerSize+recordSize+10)
			write(t, w, lost, lost)
			lift()
			if err := s.Err(); !errors.Is(err, syscall.EFBIG) {
				t.Errorf("Err is %v", err)
			}
			write(t, w, "after\n")
			must(t, s.Err())
			wantMessages(t, readAll(t, s), "before", "<gap>", "after")
			if got := readFile(t, s.path(project, "api")); got != "before\nafter\n" || seen != 4 {
				t.Errorf("the file holds %q, and OnLines saw %d of 4 batches", got, seen)
			}
		})
	}
}

func TestALargeWriteIsStoredInPiecesThatReadAsOne(t *testing.T) {
	const lines = 12_000
	var raw strings.Builder
	want := []string{"<gap>"}
	for i := range lines {
		fmt.Fprintf(&raw, "\x1b[31mline %010d\n", i)
		want = append(want, fmt.Sprintf("line %010d", i))
	}
	for _, persist := range []bool{true, false} {
		s := openAt(t, tempDir(t), Options{Persist: persist, MemoryLines: lines})
		s.lostLines[resource{project, "api"}] = true
		say(t, s, "api", raw.String())

		got := read(t, s, Query{Tail: -1, Styled: true})
		wantMessages(t, got, want...)
		for i, e := range got[1:] {
			if e.Seq != uint64(firstSeq+i) || e.Styled != "\x1b[0;31m"+e.Message+sgrReset {
				t.Fatalf("with Persist %t, line %d is %+v", persist, i, e)
			}
		}
		v, err := s.view(resource{project, "api"})
		must(t, err)
		for i := range v.count() {
			if r, _ := v.record(i); r.size > maxBatchBytes {
				t.Errorf("with Persist %t, a reader must load %d bytes for one line", persist, r.size)
			}
		}
		v.close()
	}
}

func TestWriterForABadIDStoresNothing(t *testing.T) {
	s := openPersistent(t)
	say(t, s, "../api", "text\n")
	if err, files := s.Err(), storedFiles(t, s.root); err == nil || len(files) > 0 {
		t.Errorf("Err is %v, and the store holds %v", err, files)
	}
}

func TestSequenceContinuesAfterClose(t *testing.T) {
	s := openPersistent(t)
	say(t, s, "api", "one\ntwo\n")
	must(t, s.Close())
	s = openAt(t, s.root, Options{Persist: true})
	got := []uint64{OpenReadOnly(s.root).NextSeq(), s.NextSeq()}
	say(t, s, "web", "three\n")
	if got = append(got, readAll(t, s)[2].Seq); !slices.Equal(got, []uint64{3, 3, 3}) {
		t.Errorf("got %v, want 3 each time", got)
	}
}
