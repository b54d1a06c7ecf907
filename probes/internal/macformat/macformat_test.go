package macformat

import (
	"encoding/binary"
	"fmt"
	"testing"
)

func expect(t *testing.T, got any, want string) {
	t.Helper()
	if fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
}

func TestNetstatAndLsofNameASocketAlike(t *testing.T) {
	const want = "[127.0.0.1:5432 0.0.0.0:3000 [::]:3000 [::1]:80]"
	expect(t, Netstat(`Active Internet connections (including servers)
Proto Recv-Q Send-Q  Local Address          Foreign Address        (state)
tcp4       0      0  127.0.0.1.5432         *.*                    LISTEN
tcp4       0      0  127.0.0.1.5432         127.0.0.1.50001        ESTABLISHED
tcp4       0      0  *.3000                 *.*                    LISTEN
tcp46      0      0  *.3000                 *.*                    LISTEN
tcp6       0      0  ::1.80                 *.*                    LISTEN
tcp4       0      0  *.*                    *.*                    CLOSED
`), want)
	var ends []any
	for _, file := range Lsof("p7\nf3\ntIPv4\nn127.0.0.1:5432\nf4\ntIPv4\nn*:3000\np8\nf9\ntIPv6\nn*:3000\nf10\ntIPv6\nn[::1]:80\n") {
		near, _ := file.Ends()
		ends = append(ends, near)
	}
	expect(t, ends, want)
	expect(t, Netstat(""), "[]")
}

func TestLsofGivesEachFileItsProcess(t *testing.T) {
	files := Lsof("p7\nf1\ntFIFO\nn/a b/out\np8\nf5\ntIPv6\nn[::1]:50001->[::1]:80\n")
	expect(t, files, "[{7 FIFO /a b/out} {8 IPv6 [::1]:50001->[::1]:80}]")
	near, far := files[1].Ends()
	expect(t, []any{near, far}, "[[::1]:50001 [::1]:80]")
}

func TestStartStringsWithAndWithoutAnEnvironment(t *testing.T) {
	for rest, want := range map[string]string{
		"/bin/x\x00\x00\x00x\x00\x00A=1\x00B=2\x00\x00ptr_munge=\x00": `["x" ""] ["A=1" "B=2"]`,
		"/bin/sh\x00sh\x00-c\x00":                                     `["sh" "-c"] []`,
		"/bin/sh\x00sh":                                               `["sh"] []`,
	} {
		args, env := StartStrings(append(binary.NativeEndian.AppendUint32(nil, 2), rest...))
		expect(t, fmt.Sprintf("%q %q", args, env), want)
	}
}
