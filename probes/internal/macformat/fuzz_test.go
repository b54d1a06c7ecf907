package macformat

import (
	"fmt"
	"testing"
)

func FuzzAListenerIsFoundAfterAnyOutput(f *testing.F) {
	f.Add("p1\ntIPv6\nn[::1]:80->*:*\ntcp4 0 0 *.1 *.* LISTEN", uint16(80))
	f.Fuzz(func(t *testing.T, before string, port uint16) {
		StartStrings([]byte(before))
		want := fmt.Sprint("127.0.0.1:", port)
		listeners := Netstat(fmt.Sprintf("%s\ntcp4 0 0 127.0.0.1.%d *.* LISTEN\n", before, port))
		var last string
		for _, file := range Lsof(before + "\np7\ntIPv4\nn" + want + "\n") {
			near, _ := file.Ends()
			last = fmt.Sprint(file.PID, " ", near)
		}
		if listeners[len(listeners)-1].String() != want || last != "7 "+want {
			t.Fatalf("netstat gives %v, and lsof %s", listeners, last)
		}
	})
}
