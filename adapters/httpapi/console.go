package httpapi

import (
	"errors"
	"net/http"
	"path"

	"github.com/valyala/fasthttp"

	"github.com/fraudd/fraudd/core/access"
)

// Console is what the web console needs besides the service.
type Console struct {
	Page []byte
	// Files are by their paths below /console/files/, whose content never changes.
	Files map[string][]byte
	// Overview returns the metrics, in JSON.
	Overview func() ([]byte, error)
}

const tryPath = "/console/try"

// consoleRoutes are no part of the public API.
func (s *Server) consoleRoutes() []route {
	routes := []route{
		{http.MethodGet, "/", access.Anyone, s.page},
		{http.MethodGet, "/console/files/{path...}", access.Anyone, s.file},
		{http.MethodGet, "/console/door", access.Anyone, s.door},
		{http.MethodGet, "/console/session", access.AnyKey, session},
		{http.MethodGet, "/console/overview", access.Read, s.overview},
		{http.MethodGet, "/console/lineup", access.Read, s.lineup},
		{http.MethodGet, "/console/payment", access.Read, s.payment},
		{http.MethodGet, "/console/explanation", access.Read, s.explanation},
		{http.MethodPost, tryPath, access.Read, s.rehearse},
	}
	for i, r := range routes {
		routes[i].handle = func(c *fasthttp.RequestCtx, p params) error {
			if s.Console == nil {
				refuse(c, http.StatusNotFound, errors.New("this server has no console"))
				return nil
			}
			return r.handle(c, p)
		}
	}
	return routes
}

// isLinkToConsole lets a link on another site open the console's page, which holds no data.
func isLinkToConsole(c *fasthttp.RequestCtx, r *route, refusal error) bool {
	return r.pattern == "/" && errors.Is(refusal, errOrigin) && view(c.Request.Header.Peek("Sec-Fetch-Dest")) == "document"
}

const consolePolicy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

func (s *Server) page(c *fasthttp.RequestCtx, _ params) error {
	h := &c.Response.Header
	h.Set("Content-Security-Policy", consolePolicy)
	h.Set("Cross-Origin-Opener-Policy", "same-origin")
	h.Set("Referrer-Policy", "no-referrer")
	h.Set("Cache-Control", "no-cache")
	c.Success("text/html; charset=utf-8", s.Console.Page)
	return nil
}

// fileTypes are not left to package mime, whose answers depend on the machine.
var fileTypes = map[string]string{".css": "text/css; charset=utf-8", ".js": "text/javascript; charset=utf-8", ".svg": "image/svg+xml"}

func (s *Server) file(c *fasthttp.RequestCtx, p params) error {
	if content, found := s.Console.Files[p[0]]; found {
		c.Response.Header.Set("Cache-Control", "max-age=31536000, immutable")
		c.Success(fileTypes[path.Ext(p[0])], content)
	} else {
		refuse(c, http.StatusNotFound, errors.New("the console has no such file"))
	}
	return nil
}
