package proxy

import (
	"errors"
	"html/template"
	"net/http"
	"strings"
	"sync"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/engine/project"
	"github.com/paddock-run/paddock/internal/engine/service"
	"github.com/paddock-run/paddock/reconcile"
)

// A page says why a request was not passed on.
type page struct {
	Status        int
	Title, Reason string
	// Dashboard, if set, is where to read more.
	Dashboard string
}

var pageTemplate = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Parse(`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{{.Title}}</title>
<style>
:root { color-scheme: light dark; font: 16px/1.5 system-ui, sans-serif }
main { max-width: 36rem; margin: 18vh auto; padding: 0 1rem; overflow-wrap: anywhere }
h1 { font-size: 1.4rem }
small { opacity: 0.7 }
</style>
<main>
<h1>{{.Title}}</h1>
{{with .Reason}}<p>{{.}}</p>{{end}}
{{with .Dashboard}}<p><a href="{{.}}">Open the dashboard</a></p>{{end}}
<p><small>paddock</small></p>
</main>
`))
})

func (s *Server) explain(w http.ResponseWriter, r *http.Request, err error) {
	dashboard, _ := s.service.URL(r.Context(), struct{}{})
	p := page{Status: http.StatusBadGateway, Title: "The server ended the connection without an answer", Dashboard: dashboard}
	if errors.Is(err, service.ErrUnknownName) {
		p.Status, p.Title, p.Reason = http.StatusNotFound, "Nothing has this name", "`paddock status` shows the names of a project."
		if hostOf(r.Host) == "localhost" {
			p.Reason = "`paddock focus ID` chooses what plain localhost leads to."
		}
	} else if cause, known := errors.AsType[*project.Unreachable](err); known {
		p.Title, p.Reason = cause.Cause+" is "+string(cause.State), cause.Reason
		if cause.State == reconcile.Crashed {
			p.Title = cause.Cause + " has crashed"
		} else if cause.State != reconcile.Unhealthy {
			p.Status = http.StatusServiceUnavailable
		}
		if cause.Cause != cause.ID {
			p.Title += ", and " + cause.ID + " needs it"
		}
		if dashboard != "" {
			p.Dashboard += "/applications/" + api.ApplicationID(cause.ProjectID, cause.Cause)
		}
	}
	refuse(w, r, p)
}

func refuse(w http.ResponseWriter, r *http.Request, p page) {
	w.Header().Set("Cache-Control", "no-store")
	if !strings.Contains(r.Header.Get("Accept"), "text/html") {
		http.Error(w, strings.TrimSuffix(p.Title+": "+p.Reason, ": "), p.Status)
		return
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.Header().Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'")
	w.WriteHeader(p.Status)
	_ = pageTemplate().Execute(w, p)
}
