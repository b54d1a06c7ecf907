// Command server listens on $PORT and does next to nothing, so that it starts as
// fast as a server can. At /bytes?n=N it reads the request, and answers with N bytes.
package main

import (
	"io"
	"log"
	"net/http"
	"os"
	"strconv"
)

func main() {
	block := make([]byte, 32<<10)
	http.HandleFunc("/bytes", func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		for left, _ := strconv.Atoi(r.URL.Query().Get("n")); left > 0; left -= len(block) {
			_, _ = w.Write(block[:min(left, len(block))])
		}
	})
	log.Fatal(http.ListenAndServe("127.0.0.1:"+os.Getenv("PORT"), nil))
}
