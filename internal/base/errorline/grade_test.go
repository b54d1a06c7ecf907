package errorline

import (
	"strings"
	"testing"
)

func TestLinesAreGradedWithTheirStacks(t *testing.T) {
	var grader Grader
	for row := range strings.Lines(`error|TypeError: x is not a function
error|    at run (/app/a.js:1:1)
|listening on 3000
|    an indented line of no error
error|Traceback (most recent call last):
error|  File "a.py", line 1, in <module>
error|    run()
error|KeyError: 'SMTP'
info|INFO:root:no error found
error|ERROR:django.request:Internal Server Error
error|2026-01-02 03:04:05,006 - shop.views - ERROR - failed
error|ts=2026-01-02T03:04:05Z caller=a.go level=error msg=failed
info|time=2026-01-02T03:04:05Z level=INFO msg="an ERROR was mended"
error|E, [2026-01-02T03:04:05.000006 #7] ERROR -- : failed
error|error[E0308]: mismatched types
error| --> src/main.rs:2:5
error|2 |     1
|no error found
|GET /error 200
error|panic: boom
error|[signal SIGSEGV: segmentation violation code=0x1]
error|
error|goroutine 1 [running]:
error|main.main()
warn|2026-01-02 03:04:05.006 UTC [7] WARNING:  low
error|npm ERR! code 1
error|[api] error: failed
error|a.rb:1:in 'run': undefined method (NoMethodError)
error|{"level":50,"msg":"x"}
debug|{"severity": "DEBUG", "msg":"error"}
|{"msg":"ERROR"}
`) {
		want, line, _ := strings.Cut(strings.TrimSuffix(row, "\n"), "|")
		if got := grader.Next(line); got != Grade(want) {
			t.Errorf("%q is %q, want %q", line, got, want)
		}
	}
}
