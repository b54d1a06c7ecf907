package web

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"regexp"

	"github.com/paddock-run/paddock/internal/base/errorline"
	"github.com/paddock-run/paddock/internal/core/api"
	"github.com/paddock-run/paddock/runtime/logs"
)

const (
	pageLines   = 100
	mostMatches = 10_000
)

// A logFilter reads the stored lines that a page asks for.
type logFilter struct {
	api.LogsRequest
	server *Server
}

func (s *Server) logFilter(r *http.Request) (*logFilter, error) {
	asked := r.URL.Query()
	selection, _, err := s.current(r, asked["id"])
	f := &logFilter{server: s}
	f.Selection, f.Query = selection, logs.Query{Styled: true, Tail: -1}
	f.Level = map[string]errorline.Level{"warn": errorline.Warnings, "error": errorline.Errors}[asked.Get("level")]
	if text := asked.Get("text"); text != "" {
		f.Query.Match = "(?i)" + regexp.QuoteMeta(text)
	}
	var fromErr, beforeErr error
	f.Query.FromSeq, fromErr = number(asked.Get("from"), "from")
	f.Query.BeforeSeq, beforeErr = number(asked.Get("before"), "before")
	return f, cmp.Or(err, fromErr, beforeErr)
}

func (f *logFilter) each(ctx context.Context, take func(gradedLine) error) error {
	return f.server.service.GradedLogs(ctx, f.LogsRequest, func(lines []errorline.Graded) error {
		for _, line := range lines {
			if err := take(gradedLine{plainEntry(line.Entry), line.Grade}); err != nil {
				return err
			}
		}
		return nil
	})
}

func (f *logFilter) last(ctx context.Context, most int) (batch, error) {
	f.Query.Tail = most
	found := batch{Lines: []gradedLine{}}
	err := f.each(ctx, func(line gradedLine) error {
		found.add(line, most)
		return nil
	})
	return batch{Lines: found.Lines}, err
}

var errPageFull = errors.New("the page is full")

// logPage returns the first lines from a number on, or else the last before one.
func (s *Server) logPage(r *http.Request) (batch, error) {
	filter, err := s.logFilter(r)
	if err != nil {
		return batch{}, err
	} else if filter.Query.FromSeq == 0 {
		return filter.last(r.Context(), pageLines)
	}
	page := batch{Lines: []gradedLine{}}
	err = filter.each(r.Context(), func(line gradedLine) error {
		if line.Dropped {
			return nil
		} else if len(page.Lines) == pageLines || page.size+line.size() > batchBytes {
			return errPageFull
		}
		page.add(line, pageLines)
		return nil
	})
	if errors.Is(err, errPageFull) {
		err = nil
	}
	return page, err
}

// logMatches returns the numbers of the last stored lines that pass a filter.
func (s *Server) logMatches(r *http.Request) ([]uint64, error) {
	filter, err := s.logFilter(r)
	if err != nil {
		return nil, err
	}
	filter.Query.Styled, filter.Query.Tail = false, mostMatches
	numbers := []uint64{}
	err = filter.each(r.Context(), func(line gradedLine) error {
		if !line.Dropped {
			numbers = append(numbers, line.Seq)
		}
		return nil
	})
	return numbers, err
}
