// Package httpapi serves fraudd's JSON API.
package httpapi

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"runtime/debug"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/valyala/fasthttp"

	"github.com/fraudd/fraudd/core/scoring"
)

// Limits on what a client may send, and on how slowly.
const (
	maxBody     = 64 << 20
	maxHeaders  = 16 << 10
	readTimeout = time.Minute
	idleTimeout = 5 * time.Minute
)

// Server answers HTTP requests from a scoring service.
type Server struct {
	service *scoring.Service
	log     hclog.Logger
	http    *fasthttp.Server
}

// New returns a server that is not yet listening.
func New(service *scoring.Service, log hclog.Logger) *Server {
	s := &Server{service: service, log: log}
	s.http = &fasthttp.Server{
		Handler:                      s.route,
		ErrorHandler:                 refuseUnreadable,
		Logger:                       log.StandardLogger(&hclog.StandardLoggerOptions{ForceLevel: hclog.Debug}),
		MaxRequestBodySize:           maxBody,
		ReadBufferSize:               maxHeaders,
		ReadTimeout:                  readTimeout,
		WriteTimeout:                 readTimeout,
		IdleTimeout:                  idleTimeout,
		CloseOnShutdown:              true,
		DisablePreParseMultipartForm: true,
		NoDefaultServerHeader:        true,
		SecureErrorLogMessage:        true,
	}
	return s
}

// Serve answers requests until Shutdown, and then returns nil.
func (s *Server) Serve(listener net.Listener) error { return s.http.Serve(listener) }

// Shutdown stops listening, and waits for requests in flight until ctx is done.
func (s *Server) Shutdown(ctx context.Context) error { return s.http.ShutdownWithContext(ctx) }

func (s *Server) route(c *fasthttp.RequestCtx) {
	defer func() {
		if cause := recover(); cause != nil {
			s.log.Error("request panicked", "cause", cause, "stack", string(debug.Stack()))
			refuse(c, http.StatusInternalServerError, errors.New("internal error"))
		}
	}()
	switch string(c.Path()) {
	case "/v1/score":
		if allow(c, http.MethodPost) {
			s.score(c)
		}
	case "/healthz":
		if allow(c, http.MethodGet) {
			probe(c, nil)
		}
	case "/readyz":
		if allow(c, http.MethodGet) {
			probe(c, s.service.Ready())
		}
	default:
		refuse(c, http.StatusNotFound, errors.New("no such path; scores come from POST /v1/score"))
	}
}

// allow refuses the request unless it has the given method. HEAD goes with GET.
func allow(c *fasthttp.RequestCtx, method string) bool {
	if string(c.Method()) == method || method == http.MethodGet && c.IsHead() {
		return true
	}
	c.Response.Header.Set("Allow", method)
	refuse(c, http.StatusMethodNotAllowed, fmt.Errorf("use %s", method))
	return false
}

func probe(c *fasthttp.RequestCtx, err error) {
	if err != nil {
		refuse(c, http.StatusServiceUnavailable, err)
		return
	}
	c.SetContentType(jsonType)
	c.SetBodyString(`{"status":"ok"}` + "\n")
}

func (s *Server) score(c *fasthttp.RequestCtx) {
	r := newScoreRequest()
	defer r.release()
	err := r.decode(s.service, c.PostBody())
	if err == nil {
		// Not c: it is done once shutdown begins, and requests in flight must finish.
		err = r.batch.Score(context.Background())
	}
	if failure, ok := errors.AsType[*scoring.Failure](err); ok {
		replyFailure(c, failure)
		return
	}
	switch {
	case errors.Is(err, scoring.ErrTooLarge):
		refuse(c, http.StatusRequestEntityTooLarge, err)
	case err != nil:
		refuse(c, http.StatusBadRequest, err)
	default:
		replyScores(c, r.batch, r.features != nil)
	}
}

// refuseUnreadable answers a request that never reached the handler.
func refuseUnreadable(c *fasthttp.RequestCtx, err error) {
	_, longHeaders := errors.AsType[*fasthttp.ErrSmallBuffer](err)
	netErr, _ := errors.AsType[net.Error](err)
	switch {
	case errors.Is(err, fasthttp.ErrBodyTooLarge):
		refuse(c, http.StatusRequestEntityTooLarge, fmt.Errorf("%w: a body may have %d MiB", scoring.ErrTooLarge, maxBody>>20))
	case longHeaders:
		refuse(c, http.StatusRequestHeaderFieldsTooLarge, fmt.Errorf("%w: its headers may have %d KiB", scoring.ErrTooLarge, maxHeaders>>10))
	case netErr != nil && netErr.Timeout():
		refuse(c, http.StatusRequestTimeout, fmt.Errorf("the request did not arrive within %v", readTimeout))
	default:
		refuse(c, http.StatusBadRequest, errors.New("the request is not valid HTTP/1.1"))
	}
}
