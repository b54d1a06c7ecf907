package spec_test

import (
	"errors"
	"io/fs"
	"path/filepath"
	"strings"
	"testing"

	"github.com/paddock-run/paddock/spec"
)

func readEnv(t *testing.T, text string) (map[string]string, error) {
	return spec.ReadEnvFile(filepath.Join(folder(t, ".env", text), ".env"), func(name string) (string, bool) {
		return "outside", name == "CALLER"
	})
}

func TestReadEnvFile(t *testing.T) {
	const text = `export A=1 # note
# comment
EMPTY=
B=${A}-${CALLER}-${UNSET:-default}
RAW='${A} #'
LINES="one
two\nthree"
CALLER`
	want := map[string]string{"A": "1", "EMPTY": "", "B": "1-outside-default", "RAW": "${A} #", "LINES": "one\ntwo\nthree", "CALLER": "outside"}
	for _, saved := range []string{text, "\uFEFF" + text, strings.ReplaceAll(text, "\n", "\r\n"), utf16(text)} {
		expect(t, must(readEnv(t, saved)), want)
	}
}

func TestReadEnvFileNamesTheLineAndNoValue(t *testing.T) {
	for line, want := range map[string]string{
		"B=\"hunter2":        "never closed",
		"B C=hunter2":        "expected NAME=value",
		"hunter2!":           "expected NAME=value",
		"=hunter2":           "expected NAME=value",
		"B=${hunter2":        "malformed",
		"B=${GONE:?hunter2}": "requires GONE",
		"B=hunter2\x00":      "NUL",
	} {
		_, err := readEnv(t, "A='one\ntwo'\n\n"+line+"\nZ=1\n")
		expectError(t, err, ".env:4: ")
		expectError(t, err, want)
		expect(t, strings.Contains(err.Error(), "hunter2"), false)
	}
}

func TestReadEnvFileThatIsMissing(t *testing.T) {
	_, err := spec.ReadEnvFile(filepath.Join(t.TempDir(), ".env"), nil)
	expect(t, errors.Is(err, fs.ErrNotExist), true)
}

func TestReadEnvFileWhoseValuesDouble(t *testing.T) {
	doubling := func(times int) string { return "V=0123456789\n" + strings.Repeat("V=${V}${V}\n", times) }
	expect(t, len(must(readEnv(t, doubling(17)))["V"]), 10<<17)
	_, err := readEnv(t, doubling(100))
	expectError(t, err, ".env:19: by this line the file's ${…} expand to more than 4 MiB, which is the limit")

	_, err = readEnv(t, doubling(16)+"W="+strings.Repeat("$V", 1000))
	expectError(t, err, ".env:18: by this line")
}
