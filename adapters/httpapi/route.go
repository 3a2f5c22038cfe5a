package httpapi

import (
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/valyala/fasthttp"

	"github.com/fraudd/fraudd/core/access"
)

// A route's pattern may hold {name} for one segment of a path, and end in {name...} for the rest.
type route struct {
	method, pattern string
	role            access.Role
	// handle has replied unless it returns an error.
	handle func(*fasthttp.RequestCtx, params) error
}

// params are what a pattern's wildcards matched, in order and still escaped. They last as long as the request.
type params [2]string

func (s *Server) ownRoutes() []route {
	return []route{
		{http.MethodPost, "/v1/score", access.Decide, s.score},
		{http.MethodPost, "/v1/decisions", access.Decide, s.decide},
		{http.MethodGet, "/v1/decisions", access.Read, s.list},
		{http.MethodGet, "/v1/decisions/{id...}", access.Read, s.get},
		{http.MethodGet, "/v1/reviews", access.Read, s.reviews},
		{http.MethodPost, "/v1/labels", access.Label, s.label},
		{http.MethodPost, "/v1/admin/reload", access.Admin, s.reload},
		{http.MethodGet, "/metrics", access.AnyKey, s.metrics},
		{http.MethodGet, "/openapi.yaml", access.AnyKey, serveOpenAPI},
		{http.MethodGet, "/healthz", access.Anyone, func(c *fasthttp.RequestCtx, _ params) error { return probe(c, nil) }},
		{http.MethodGet, "/readyz", access.Anyone, func(c *fasthttp.RequestCtx, _ params) error { return probe(c, s.ready()) }},
	}
}

// match returns a request's route, or one that refuses it.
func (s *Server) match(c *fasthttp.RequestCtx) (*route, params) {
	// An id may hold anything, which tidying the path would change.
	path, method := view(c.URI().PathOriginal()), view(c.Method())
	for i := range s.routes {
		r := &s.routes[i]
		if p, ok := fits(r.pattern, path); ok && (method == r.method || method == http.MethodHead && r.method == http.MethodGet) {
			return r, p
		}
	}
	return &route{pattern: "other", role: access.AnyKey, handle: s.refuseUnmatched}, params{}
}

func (s *Server) refuseUnmatched(c *fasthttp.RequestCtx, _ params) error {
	var allowed []string
	for _, r := range s.routes {
		if _, ok := fits(r.pattern, view(c.URI().PathOriginal())); ok {
			allowed = append(allowed, r.method)
		}
	}
	if allowed == nil {
		refuse(c, http.StatusNotFound, errors.New("no such path; use /v1/score, /v1/decisions or /v1/labels"))
	} else {
		slices.Sort(allowed)
		c.Response.Header.Set("Allow", strings.Join(allowed, ", "))
		refuse(c, http.StatusMethodNotAllowed, errors.New("use "+strings.Join(allowed, ", ")))
	}
	return nil
}

func fits(pattern, path string) (p params, ok bool) {
	for i := 0; ; i++ {
		fixed, wild, more := strings.Cut(pattern, "{")
		if path, ok = strings.CutPrefix(path, fixed); !ok || !more {
			return p, ok && path == ""
		}
		wild, pattern, _ = strings.Cut(wild, "}")
		end := strings.IndexByte(path, '/')
		if end < 0 || strings.HasSuffix(wild, "...") {
			end = len(path)
		}
		p[i], path = path[:end], path[end:]
	}
}
