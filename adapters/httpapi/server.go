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

	"github.com/go-faster/jx"

	"github.com/fraudd/fraudd/core/deciding"
	"github.com/fraudd/fraudd/core/scoring"
)

// Limits on what a client may send, and on how slowly.
const (
	maxBody     = 64 << 20
	maxHeaders  = 16 << 10
	readTimeout = time.Minute
	idleTimeout = 5 * time.Minute
)

// Server answers HTTP requests from a service.
type Server struct {
	service *deciding.Service
	log     hclog.Logger
	routes  []route
	http    *fasthttp.Server
}

// New returns a server that is not yet listening.
func New(service *deciding.Service, log hclog.Logger) *Server {
	s := &Server{service: service, log: log}
	s.routes = append(s.ownRoutes(), s.inferenceRoutes()...)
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
	if r, p := s.match(c); r != nil {
		if err := r.handle(c, p); err != nil {
			fail(c, err)
		}
	}
}

// fail answers with the status that an error stands for.
func fail(c *fasthttp.RequestCtx, err error) {
	switch failure, failed := errors.AsType[*scoring.Failure](err); {
	case failed:
		replyFailure(c, failure)
	case errors.Is(err, scoring.ErrTooLarge):
		refuse(c, http.StatusRequestEntityTooLarge, err)
	case errors.Is(err, deciding.ErrConflict):
		refuse(c, http.StatusConflict, err)
	case errors.Is(err, deciding.ErrNotFound):
		refuse(c, http.StatusNotFound, err)
	case errors.Is(err, deciding.ErrUnavailable):
		refuse(c, http.StatusServiceUnavailable, err)
	default:
		refuse(c, http.StatusBadRequest, err)
	}
}

func probe(c *fasthttp.RequestCtx, problem error) error {
	if problem != nil {
		refuse(c, http.StatusServiceUnavailable, problem)
	} else {
		reply(c, http.StatusOK, func(e *jx.Encoder) { writeText(e, "status", "ok") })
	}
	return nil
}

func (s *Server) score(c *fasthttp.RequestCtx, _ params) error {
	judge, r := s.service.Hold(), newScoreRequest()
	defer judge.Release()
	defer r.release()
	err := r.decode(judge.Service, c.PostBody())
	if err == nil {
		// Not c: it is done once shutdown begins, and requests in flight must finish.
		err = r.batch.Score(context.Background())
	}
	if err == nil {
		replyScores(c, r.batch, r.features != nil)
	}
	return err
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
