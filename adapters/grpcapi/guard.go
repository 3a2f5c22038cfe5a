package grpcapi

import (
	"context"
	"fmt"
	"runtime/debug"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/peer"
	"google.golang.org/grpc/status"

	"github.com/fraudd/fraudd/core/access"
	"github.com/fraudd/fraudd/core/fraud"
)

const idHeader = "x-request-id"

// registrar puts a guard before each method. An interceptor would not do, since a unary one runs
// only once the request has been read and decoded.
type registrar struct {
	*grpc.Server
	owner *Server
}

func (r registrar) RegisterService(service *grpc.ServiceDesc, implementation any) {
	guarded := *service
	guarded.Methods, guarded.Streams = nil, nil
	add := func(d grpc.StreamDesc) {
		d.Handler = r.owner.guard("/"+service.ServiceName+"/"+d.StreamName, d.ClientStreams, d.Handler)
		guarded.Streams = append(guarded.Streams, d)
	}
	for _, method := range service.Methods {
		add(grpc.StreamDesc{StreamName: method.MethodName, Handler: func(implementation any, call grpc.ServerStream) error {
			response, err := method.Handler(implementation, call.Context(), call.RecvMsg, nil)
			if err != nil {
				return err
			}
			return call.SendMsg(response)
		}})
	}
	for _, stream := range service.Streams {
		add(stream)
	}
	r.Server.RegisterService(&guarded, implementation)
}

type callerKey struct{}

// callerOf returns the key that a call came with, or nil if it needed none.
func callerOf(ctx context.Context) *access.Key {
	key, _ := ctx.Value(callerKey{}).(*access.Key)
	return key
}

// guard has a method check its caller's key before it reads anything, and tell how it ended.
func (s *Server) guard(method string, streams bool, handler grpc.StreamHandler) grpc.StreamHandler {
	return func(implementation any, stream grpc.ServerStream) error {
		var start time.Time
		if s.Observe != nil {
			start = time.Now()
		}
		c, err := s.begin(method, stream)
		if err == nil && streams {
			err = c.converse(implementation, handler)
		} else if err == nil {
			err = c.run(implementation, handler, c)
		}
		code := status.Code(err)
		if s.Observe != nil {
			s.Observe(method, int(code), time.Since(start))
		}
		c.record(method, code, err)
		return err
	}
}

func (s *Server) begin(method string, stream grpc.ServerStream) (*call, error) {
	ctx := stream.Context()
	c := &call{ServerStream: stream, server: s, ctx: ctx, ticket: s.Gate.Ticket(), credentials: []byte(header(ctx, "authorization"))}
	var room [access.MaxID]byte
	c.id = string(access.AppendID(room[:0], header(ctx, idHeader)))
	var known bool
	if c.role, known = roles[method]; !known {
		return c, statusOf(fmt.Errorf("%w: no role has this method", access.ErrForbidden))
	}
	key, err := c.authorize()
	if key != nil {
		c.ctx = context.WithValue(ctx, callerKey{}, key)
	}
	return c, err
}

func header(ctx context.Context, name string) string {
	if values := metadata.ValueFromIncomingContext(ctx, name); len(values) > 0 {
		return values[0]
	}
	return ""
}

func (c *call) authorize() (*access.Key, error) {
	key, err := c.server.Gate.Authorize(c.credentials, c.role)
	if err != nil {
		return key, statusOf(err)
	}
	return key, nil
}

// run makes a panic the failure of one call.
func (c *call) run(implementation any, handler grpc.StreamHandler, stream grpc.ServerStream) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			c.server.log.Error("call panicked", "cause", fraud.HideCards(fmt.Sprint(cause)), "stack", string(debug.Stack()))
			err = status.Error(codes.Internal, "internal error")
		}
		c.settle()
	}()
	return handler(implementation, stream)
}

func (c *call) record(method string, code codes.Code, err error) {
	outcome := access.Answered
	switch {
	case err == nil:
	case c.shed.Load():
		outcome = access.Shed
		c.SetTrailer(metadata.MD{"grpc-retry-pushback-ms": {"1000"}})
	case code == codes.Unauthenticated || code == codes.PermissionDenied:
		outcome = access.Refused
	case code == codes.Internal || code == codes.Unavailable && err != errStopping: //nolint:errorlint // it is never wrapped
		outcome = access.Failed
	}
	if err != nil {
		// Not in a header, after which a client would no longer retry.
		c.SetTrailer(metadata.MD{idHeader: {c.id}})
	}
	c.server.log.Record(outcome, func() access.Entry {
		entry := access.Entry{ID: c.id, Route: method, Key: callerOf(c.ctx), Status: int(code), Cause: status.Convert(err).Message()}
		if from, ok := peer.FromContext(c.ctx); ok {
			entry.Peer = from.Addr.String()
		}
		return entry
	})
}
