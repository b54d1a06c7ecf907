package web

import (
	"cmp"
	"net/http"
	"regexp"
	"strconv"
	"time"

	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/internal/core/client"
	"github.com/paddock-run/paddock/runtime/logs"
)

const (
	usualPage, longestPage = 200, 1000
	pageBytes              = 1 << 20
)

func number(text, name string) (uint64, error) {
	n, err := strconv.ParseUint(cmp.Or(text, "0"), 10, 62)
	if err != nil {
		return 0, api.Usagef("%s is %q; give a whole number", name, text)
	}
	return n, nil
}

// logsRequest reads the filters, and the parameter that counts lines.
func (s *Server) logsRequest(r *http.Request, countName string) (request api.LogsRequest, count int, err error) {
	query := r.URL.Query()
	if request.Selection, err = s.selection(r.PathValue("project"), query["id"]); err != nil {
		return request, 0, err
	}
	if _, err := regexp.Compile(query.Get("grep")); err != nil {
		return request, 0, api.Usagef("grep takes a regular expression: %v", err)
	}
	lines, countErr := number(query.Get(countName), countName)
	request.Query.Match = query.Get("grep")
	request.Query.FromSeq, err = number(query.Get("since_seq"), "since_seq")
	return request, int(lines), cmp.Or(err, countErr)
}

type line struct {
	Seq     uint64      `json:"seq"`
	Time    time.Time   `json:"time"`
	ID      string      `json:"id"`
	Stream  logs.Stream `json:"stream"`
	Message string      `json:"message"`
}

type page struct {
	Lines   []line `json:"lines"`
	NextSeq uint64 `json:"next_seq" jsonschema:"the since_seq that reads on from here"`
	Dropped bool   `json:"dropped" jsonschema:"whether lines were lost before they could be read"`
	More    bool   `json:"more" jsonschema:"whether the page was cut short"`
}

func (s *Server) logs(r *http.Request) (page, error) {
	request, limit, err := s.logsRequest(r, "limit")
	if err != nil {
		return page{}, err
	}
	limit = min(cmp.Or(limit, usualPage), longestPage)
	request.Query.Tail = limit
	if r.URL.Query().Has("since_seq") {
		request.Query.Tail = -1
	}
	lines, size := []line{}, 0
	end, err := client.Within(s.service).LogPage(r.Context(), request, func(entry logs.Entry) bool {
		if len(lines) == limit || size > pageBytes {
			return false
		}
		lines, size = append(lines, line{entry.Seq, entry.Time, entry.ID, entry.Stream, entry.Message}), size+len(entry.Message)
		return true
	})
	return page{lines, end.NextSeq, end.Dropped, end.More}, err
}
