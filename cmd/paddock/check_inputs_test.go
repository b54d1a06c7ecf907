package main

import "testing"

func TestCheckCachesNoStepWhoseInputsChangedWhileItRan(t *testing.T) {
	for name, script := range map[string]string{
		"taken back afterwards": "echo good > input; grep good input",
		"taken back meanwhile":  "cp -p input ../kept; echo good > input; grep good input; cp -p ../kept input",
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, "check: [{run: sh ../step, inputs: [input]}]")
			w.write("input", "bad\n")
			w.write("../step", script)
			w.run("check")
			w.write("input", "bad\n")
			w.write("../step", "grep good input")
			w.exits(1, "check")
		})
	}
}
