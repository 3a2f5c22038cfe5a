package httpapi

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"runtime/debug"
	"strings"
	"time"

	"github.com/valyala/fasthttp"

	"github.com/fraudd/fraudd/core/access"
	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/scoring"
)

const idHeader = "X-Request-Id"

var errCrowded = fmt.Errorf("%w: it has max_connections open; use fewer, or try again shortly", access.ErrOverloaded)

// These are the keys of a request's user values.
type (
	callerKey struct{}
	replyKey  struct{}
)

// callerOf returns the key that a request came with, or nil if it needed none.
func callerOf(c *fasthttp.RequestCtx) *access.Key {
	key, _ := c.UserValue(callerKey{}).(*access.Key)
	return key
}

// route takes a request from its headers to its reply.
func (s *Server) route(c *fasthttp.RequestCtx) {
	start, outcome, ticket := s.now(), access.Answered, s.Gate.Ticket()
	r, p := s.match(c)
	if stamp(c); r.role == access.Read || strings.HasPrefix(r.pattern, "/console/") {
		c.Response.Header.Set("Cache-Control", "no-store")
	}
	defer func() {
		if cause := recover(); cause != nil {
			s.log.Error("request panicked", "cause", fraud.HideCards(fmt.Sprint(cause)), "stack", string(debug.Stack()))
			refuse(c, http.StatusInternalServerError, errors.New("internal error"))
		}
		ticket.Close()
		if size := len(c.Response.Body()); size > keptBuffer {
			unsent := s.Gate.Ticket()
			unsent.Charge(size)
			c.SetUserValue(replyKey{}, &unsent) // which fasthttp closes once the reply is sent
		}
		if s.Gate.Ready() != nil {
			c.SetConnectionClose()
		}
		if outcome == access.Answered && c.Response.StatusCode() >= http.StatusInternalServerError && r.role != access.Anyone {
			outcome = access.Failed
		}
		s.record(c, r.pattern, outcome, start)
	}()

	body, err := s.admit(c, r, &ticket)
	defer release(c, body)
	if err != nil {
		outcome = s.turnAway(c, r, err)
	} else if err := r.handle(c, p); err != nil {
		fail(c, err)
	}
}

// admit reads a request's body only once its caller is known and there is room for it.
func (s *Server) admit(c *fasthttp.RequestCtx, r *route, ticket *access.Ticket) (body *[]byte, err error) {
	rules := s.Gate.Rules()
	crowded := c.ConnRequestNum() == 1 && int(s.http.GetOpenConnectionsCount()) > rules.MaxConnections
	if crowded {
		hangUp(c)
	}
	if err := checkBrowser(&c.Request.Header, rules); err != nil && !isLinkToConsole(c, r, err) {
		return nil, err
	}
	key, err := s.Gate.Authorize(c.Request.Header.Peek("Authorization"), r.role)
	if key != nil {
		c.SetUserValue(callerKey{}, key)
	}
	if err != nil {
		return nil, err
	} else if crowded && r.role.Works() {
		return nil, errCrowded
	}
	if r.method == "" || r.method == http.MethodGet {
		leaveUnread(c)
	} else if err = checkContentType(&c.Request.Header); err == nil {
		body, err = readBody(c, r.bodyLimit(), ticket)
	}
	if err == nil && r.role.Works() {
		err = ticket.Begin()
	}
	return body, err
}

// turnAway answers a request that was not admitted.
func (s *Server) turnAway(c *fasthttp.RequestCtx, r *route, err error) access.Outcome {
	leaveUnread(c)
	shed := errors.Is(err, access.ErrOverloaded)
	switch {
	case shed && r.role == access.Decide && r.pattern == "/v1/decisions":
		replyUnstored(c, err, s.service.OnFailure())
	case shed && r.role == access.Decide:
		replyFailure(c, &scoring.Failure{Decision: s.service.OnFailure(), Err: err})
	default:
		fail(c, err)
	}
	if shed {
		s.Gate.Pace()
		return access.Shed
	} else if errors.Is(err, access.ErrUnknown) || errors.Is(err, access.ErrForbidden) {
		return access.Refused
	}
	return access.Answered
}

// stamp sets the headers that every reply has.
func stamp(c *fasthttp.RequestCtx) {
	var room [access.MaxID]byte
	c.Response.Header.SetBytesV(idHeader, access.AppendID(room[:0], view(c.Request.Header.Peek(idHeader))))
	c.Response.Header.Set("X-Content-Type-Options", "nosniff")
}

// now reads the clock only for an observer.
func (s *Server) now() time.Time {
	if s.Observe == nil {
		return time.Time{}
	}
	return time.Now()
}

func (s *Server) record(c *fasthttp.RequestCtx, pattern string, outcome access.Outcome, start time.Time) {
	status := c.Response.StatusCode()
	if s.Observe != nil {
		s.Observe(pattern, status, time.Since(start))
	}
	s.log.Record(outcome, func() access.Entry {
		var reply struct{ Error string }
		if outcome != access.Answered {
			_ = json.Unmarshal(c.Response.Body(), &reply) // a reply of another kind has no cause to give
		}
		id := string(c.Response.Header.Peek(idHeader))
		return access.Entry{ID: id, Route: pattern, Peer: c.RemoteAddr().String(), Key: callerOf(c), Status: status, Cause: reply.Error}
	})
}
