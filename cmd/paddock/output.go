package main

import (
	"encoding/json"
	"fmt"
	"os"

	"github.com/paddock-run/paddock/internal/cli/render"
)

func warn(texts ...string) {
	for _, text := range texts {
		fmt.Fprint(os.Stderr, render.StyleFor(os.Stderr).Warning(text))
	}
}

func style() render.Style { return render.StyleFor(os.Stdout) }

func printJSON(value any) error {
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

func printText(text string) error {
	_, err := os.Stdout.WriteString(text)
	return err
}
