package httpapi

import (
	_ "embed"
	"errors"
	"net/http"

	"github.com/go-faster/jx"
	"github.com/valyala/fasthttp"
	"github.com/valyala/fasthttp/fasthttpadaptor"
)

//go:embed openapi.yaml
var openAPI []byte

func serveOpenAPI(c *fasthttp.RequestCtx, _ params) error {
	c.Success("application/yaml", openAPI)
	return nil
}

func (s *Server) reload(c *fasthttp.RequestCtx, _ params) error {
	if s.Reload == nil {
		refuse(c, http.StatusNotFound, errors.New("this server has no config to reload"))
	} else if err := s.Reload(); err != nil {
		refuse(c, http.StatusUnprocessableEntity, err)
	} else {
		reply(c, http.StatusOK, func(e *jx.Encoder) { writeText(e, "status", "reloaded") })
	}
	return nil
}

func (s *Server) metrics(c *fasthttp.RequestCtx, _ params) error {
	if s.Metrics == nil {
		refuse(c, http.StatusNotFound, errors.New("this server keeps no metrics"))
	} else {
		fasthttpadaptor.NewFastHTTPHandler(s.Metrics)(c)
	}
	return nil
}
