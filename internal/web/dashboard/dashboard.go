// Package dashboard holds the built page. Its source is in ui, where `npm run build` makes dist.
package dashboard

import (
	"embed"
	"net/http"
	"path"
)

//go:embed dist
var files embed.FS

// Paths are the page's own URLs, as patterns.
var Paths = []string{"/{$}", "/projects/{id}", "/applications/{id}", "/ports", "/settings"}

// ServePage answers any of Paths.
func ServePage(w http.ResponseWriter, r *http.Request) {
	http.ServeFileFS(w, r, files, "dist/index.html")
}

// ServeAsset answers with the built file that the path ends in.
func ServeAsset(w http.ResponseWriter, r *http.Request) {
	http.ServeFileFS(w, r, files, "dist/"+path.Base(r.URL.Path))
}
