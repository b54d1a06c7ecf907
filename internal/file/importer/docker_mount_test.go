package importer

import "testing"

func TestTheShortFormOfAMount(t *testing.T) {
	for written, want := range map[string]mount{
		"/cache":             {Type: volumeMount, Target: "/cache"},
		"pg:/data":           {Type: volumeMount, Source: "pg", Target: "/data"},
		"a:/data:ro":         {Type: volumeMount, Source: "a", Target: "/data", ReadOnly: true},
		"./conf:/etc/x:z,ro": {Type: bindMount, Source: "./conf", Target: "/etc/x", ReadOnly: true},
		"~/x:/x:rw":          {Type: bindMount, Source: "~/x", Target: "/x"},
		"C:/data:/x":         {Type: bindMount, Source: "C:/data", Target: "/x"},
		`C:\data:/x:ro`:      {Type: bindMount, Source: `C:\data`, Target: "/x", ReadOnly: true},
		":/x":                {},
		"a:/b:ro:more":       {},
	} {
		if got, ok := parseMount(written); got != want || ok != (want != mount{}) {
			t.Errorf("%s: got %+v and %t, want %+v", written, got, ok, want)
		}
	}
}
