// Command licences prints the licences of all that a released paddock holds of other people's work.
// Run it in the repository's root. It fails if a linked module has no licence file.
package main

import (
	"fmt"
	"log"
	"os"
)

const preface = `Paddock's own licence is in the file LICENSE. Its binary also holds the work of others,
under the licences below. Some of it is linked on only one system. Each Go module is used unchanged,
and "go mod download PATH@VERSION" fetches its source.
`

func main() {
	log.SetFlags(0)
	notices, err := collect(".", "./cmd/paddock")
	if err != nil {
		log.Fatal(err)
	}
	text := preface
	for _, n := range notices {
		text += fmt.Sprintf("\n\n======== %s ========\n\n%s\n", n.title, n.text)
	}
	if _, err := os.Stdout.WriteString(text); err != nil {
		log.Fatal(err)
	}
}
