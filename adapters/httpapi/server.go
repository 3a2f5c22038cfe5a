// Package httpapi serves fraudd's JSON API.
package httpapi

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"time"

	"github.com/go-faster/jx"
	"github.com/hashicorp/go-hclog"
	"github.com/valyala/fasthttp"

	"github.com/fraudd/fraudd/core/access"
	"github.com/fraudd/fraudd/core/deciding"
	"github.com/fraudd/fraudd/core/scoring"
)

// Limits on what a client may send, and on how slowly.
const (
	maxHeaders = 16 << 10
	// headerTimeout also covers a small body.
	headerTimeout = 10 * time.Second
	bodyTimeout   = time.Minute
	idleTimeout   = 5 * time.Minute
	// keptBuffer is the largest that outlasts its request.
	keptBuffer = 1 << 20
	// lastCall is how long busy connections get to hear that the server closes them.
	lastCall = 100 * time.Millisecond
)

// Server answers HTTP requests from a service. Set its fields before it serves.
type Server struct {
	// Gate is at first one of the server's own, with no keys.
	Gate *access.Gate
	// Reload and Metrics answer their routes, which without them are not found.
	Reload  func() error
	Metrics http.Handler
	// Console is nil for a server without one.
	Console *Console
	// Observe, unless it is nil, is told of each request. The route is its pattern, or "other".
	Observe func(route string, status int, took time.Duration)

	service *deciding.Service
	log     access.Log
	routes  []route
	http    *fasthttp.Server
}

// New returns a server that is not yet listening.
func New(service *deciding.Service, log hclog.Logger) *Server {
	s := &Server{Gate: access.NewGate(access.Rules{}), service: service, log: access.Log{Logger: log}}
	s.routes = slices.Concat(s.ownRoutes(), s.inferenceRoutes(), s.consoleRoutes())
	fasthttp.SetBodySizePoolLimit(keptBuffer, keptBuffer)
	s.http = &fasthttp.Server{
		Handler:                      s.route,
		HeaderReceived:               allowForBody,
		ErrorHandler:                 s.refuseUnreadable,
		Logger:                       hclog.NewNullLogger().StandardLogger(nil), // its lines quote bad headers, keys and all
		StreamRequestBody:            true,
		ReadBufferSize:               maxHeaders,
		ReadTimeout:                  headerTimeout,
		WriteTimeout:                 bodyTimeout,
		IdleTimeout:                  idleTimeout,
		CloseOnShutdown:              true,
		DisablePreParseMultipartForm: true,
		NoDefaultServerHeader:        true,
		SecureErrorLogMessage:        true,
	}
	return s
}

// Serve answers requests until Shutdown, and then returns nil.
func (s *Server) Serve(listener net.Listener) error {
	// Those past the gate's limit get one answer each, so that probes still come through.
	s.http.Concurrency = 2*s.Gate.Rules().MaxConnections + 64
	return s.http.Serve(politeListener{listener, s.http.ReadTimeout})
}

// Shutdown stops listening, and waits for requests in flight until ctx is done.
func (s *Server) Shutdown(ctx context.Context) error {
	if s.Gate.Drain(); s.http.GetOpenConnectionsCount() > 0 {
		time.Sleep(lastCall)
	}
	return s.http.ShutdownWithContext(ctx)
}

func (s *Server) ready() error { return cmp.Or(s.Gate.Ready(), s.service.Ready()) }

// fail answers with the status that an error stands for.
func fail(c *fasthttp.RequestCtx, err error) {
	switch failure, failed := errors.AsType[*scoring.Failure](err); {
	case failed:
		replyFailure(c, failure)
	case errors.Is(err, access.ErrUnknown):
		c.Response.Header.Set("WWW-Authenticate", "Bearer")
		refuse(c, http.StatusUnauthorized, err)
	case errors.Is(err, access.ErrForbidden):
		refuse(c, http.StatusForbidden, err)
	case errors.Is(err, errFormType):
		refuse(c, http.StatusUnsupportedMediaType, err)
	case errors.Is(err, errSlow):
		refuse(c, http.StatusRequestTimeout, err)
	case errors.Is(err, scoring.ErrTooLarge):
		refuse(c, http.StatusRequestEntityTooLarge, err)
	case errors.Is(err, deciding.ErrConflict):
		refuse(c, http.StatusConflict, err)
	case errors.Is(err, deciding.ErrNotFound):
		refuse(c, http.StatusNotFound, err)
	case errors.Is(err, deciding.ErrUnavailable), errors.Is(err, access.ErrOverloaded):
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
func (s *Server) refuseUnreadable(c *fasthttp.RequestCtx, err error) {
	if plain, ok := errors.AsType[tls.RecordHeaderError](err); ok && plain.Conn != nil {
		_, _ = io.WriteString(plain.Conn, "HTTP/1.0 400 Bad Request\r\nContent-Type: "+jsonType+"\r\n\r\n"+
			`{"error":"this port speaks TLS; use https://"}`+"\n")
	}
	stamp(c)
	hangUp(c)
	if _, long := errors.AsType[*fasthttp.ErrSmallBuffer](err); long {
		refuse(c, http.StatusRequestHeaderFieldsTooLarge, fmt.Errorf("%w: its headers may have %d KiB", scoring.ErrTooLarge, maxHeaders>>10))
	} else {
		fail(c, unreadable(err))
	}
	s.record(c, "other", access.Answered, s.now())
}

var errSlow = fmt.Errorf("the request came too slowly; its headers may take %v, and a large body %v", headerTimeout, bodyTimeout)

// unreadable leaves out the parser's own words, which may quote a header.
func unreadable(err error) error {
	if netErr, ok := errors.AsType[net.Error](err); ok && netErr.Timeout() {
		return errSlow
	}
	return errors.New("the request is not valid HTTP/1.1")
}
