package web

import "slices"

// pageRoutes serve the dashboard alone. They ship with the page that calls them, so
// unlike /api they are not described, and may change in any release.
func (s *Server) pageRoutes() []route {
	return slices.Concat(
		s.boardRoutes(),
		s.formRoutes(),
		s.terminalRoutes(),
		s.sqlRoutes(),
		s.dataRoutes(),
		s.autostartRoutes(),
	)
}
