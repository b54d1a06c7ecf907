//go:build unix

package main

import "testing"

func TestArgumentsReachATaskOrItIsRefused(t *testing.T) {
	for script, want := range map[string]string{
		"./reset # dev only, don't\n":    `./reset "$@"`,
		`echo "it's $1 and it's fine"`:   `echo "it's $1 and it's fine"`,
		`awk "{print \$1}" f; echo '#';`: `awk "{print \$1}" f; echo '#' "$@"`,
		`echo $(date) done`:              `echo $(date) done "$@"`,
		"cat <<EOF\nit's $1\nEOF\n":      "cat <<EOF\nit's $1\nEOF\n",
		"cat <<EOF\nhi\nEOF\n":           "",
		"for a in b; do c; done":         "",
		"(cd a && make)":                 "",
	} {
		got, err := takingArguments(script)
		equal(t, script, got, want)
		equal(t, "refused", err != nil, want == "")
	}
}
