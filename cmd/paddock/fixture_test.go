package main

import (
	"bufio"
	"bytes"
	"fmt"
	"log"
	"net"
	"net/http"
	"os"
	"strings"
	"time"
)

// fixture is the program that the tests declare as a process.
//
//	serve [HOST]  answers /env/NAME on $PORT, /favicon.ico with ./favicon.svg, and / with 503 while ./sick exists
//	mcp           is an MCP server on stdio, with the tools of newToolServer
//	nats put|get  writes or reads one value through $URL
//	count         prints numbered lines until ./enough exists, then their number to ./total
//	flood BYTES   prints that many bytes of 100-byte lines, then creates ./flooded
func fixture() {
	switch os.Args[1] {
	case "serve":
		host := "127.0.0.1"
		if len(os.Args) > 2 && !strings.HasPrefix(os.Args[2], "-") {
			host = os.Args[2]
		}
		log.Fatal(http.ListenAndServe(net.JoinHostPort(host, os.Getenv("PORT")), http.HandlerFunc(answer)))
	case "mcp":
		serveToolsOnStdio()
	case "nats":
		natsClient(os.Args[2:])
	case "count":
		n := 0
		for !exists("enough") {
			n++
			fmt.Println(n)
			time.Sleep(time.Millisecond)
		}
		_ = os.WriteFile("total", fmt.Append(nil, n), 0o600)
	case "flood":
		out, line := bufio.NewWriter(os.Stdout), append(repeatByte('x', 99), '\n')
		for range atoi(os.Args[2]) / len(line) {
			_, _ = out.Write(line)
		}
		_ = out.Flush()
		_ = os.WriteFile("flooded", nil, 0o600)
	}
	time.Sleep(time.Hour)
}

func answer(w http.ResponseWriter, r *http.Request) {
	if name, ok := strings.CutPrefix(r.URL.Path, "/env/"); ok {
		value, set := os.LookupEnv(name)
		if !set {
			value = "<unset>"
		}
		_, _ = fmt.Fprint(w, value)
	} else if handler := proxyFixtures[r.URL.Path]; handler != nil {
		handler(w, r)
	} else if r.URL.Path == "/favicon.ico" {
		http.ServeFile(w, r, "favicon.svg")
	} else if exists("sick") {
		w.WriteHeader(http.StatusServiceUnavailable)
	}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func repeatByte(b byte, n int) []byte { return bytes.Repeat([]byte{b}, n) }
