// Package grpcapi serves fraudd's gRPC API, with health checks and reflection.
package grpcapi

import (
	"context"
	"errors"
	"net"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/hashicorp/go-hclog"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/encoding"
	"google.golang.org/grpc/encoding/proto"
	"google.golang.org/grpc/health"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/reflection"
	"google.golang.org/grpc/status"

	"github.com/fraudd/fraudd/adapters/grpcapi/frauddv1"
	"github.com/fraudd/fraudd/adapters/grpcapi/inferencev2"
	"github.com/fraudd/fraudd/core/access"
	"github.com/fraudd/fraudd/core/deciding"
)

const (
	maxMessage = 16 << 20
	maxHeaders = 16 << 10
	// streamWindow is how far a client may send ahead, and maxCalls is for each connection.
	streamWindow = 1 << 20
	maxCalls     = 1000
	// handshakeTimeout is short, since not even Stop ends a connection that has yet to speak.
	handshakeTimeout = 5 * time.Second
	idleTimeout      = 5 * time.Minute
	// healthPeriod is how stale the health service's answer can be.
	healthPeriod = 200 * time.Millisecond
	// lastCall is the least time that clients get to read their replies when the server stops.
	lastCall = time.Second
)

// Server answers gRPC calls from a service. Set its fields before it serves.
type Server struct {
	// Gate is at first one of the server's own, with no keys.
	Gate *access.Gate
	// Reload answers its method, which without it is unimplemented.
	Reload func() error
	// Observe, unless it is nil, is told of each call. The route is its full method, or "other".
	Observe func(route string, code int, took time.Duration)

	service *deciding.Service
	log     access.Log
	grpc    *grpc.Server
	health  *health.Server
	// patience is how long a message may take to come, and a stream's reply to be read.
	patience time.Duration
	// answering counts the requests that have begun to arrive and have no reply yet.
	answering  atomic.Int64
	stopping   <-chan struct{}
	endStreams context.CancelFunc
}

// New returns a server that is not yet listening.
func New(service *deciding.Service, log hclog.Logger) *Server {
	streams, end := context.WithCancel(context.Background())
	s := &Server{
		Gate:    access.NewGate(access.Rules{}),
		service: service, log: access.Log{Logger: log}, health: health.NewServer(),
		patience: time.Minute, stopping: streams.Done(), endStreams: end,
	}
	s.grpc = grpc.NewServer(
		grpc.ForceServerCodecV2(chargingCodec{encoding.GetCodecV2(proto.Name), s}),
		grpc.MaxHeaderListSize(maxHeaders),
		// With fixed windows, gRPC sends no pings to size them.
		grpc.StaticStreamWindowSize(streamWindow),
		grpc.StaticConnWindowSize(maxMessage),
		grpc.MaxConcurrentStreams(maxCalls),
		grpc.ConnectionTimeout(handshakeTimeout),
		grpc.KeepaliveParams(keepalive.ServerParameters{MaxConnectionIdle: idleTimeout, Time: time.Minute}),
		// Standing workers keep their grown stacks, which a new goroutine for each call cannot.
		grpc.NumStreamWorkers(uint32(32*runtime.GOMAXPROCS(0))),
		grpc.UnknownServiceHandler(s.guard("other", false, func(any, grpc.ServerStream) error {
			return status.Error(codes.Unimplemented, "no such method; the server's reflection lists them")
		})),
	)
	r := registrar{s.grpc, s}
	frauddv1.RegisterFraudServiceServer(r, fraudService{Server: s})
	grpc_health_v1.RegisterHealthServer(r, s.health)
	inferencev2.RegisterGRPCInferenceServiceServer(r, inferenceService{Server: s})
	reflection.Register(r)
	return s
}

// Serve answers calls until Shutdown, and then returns nil.
func (s *Server) Serve(listener net.Listener) error {
	s.updateHealth()
	served := make(chan error, 1)
	go func() { served <- s.grpc.Serve(&limitedListener{Listener: listener, server: s}) }()
	for tick := time.Tick(healthPeriod); ; {
		select {
		case <-tick:
			s.updateHealth()
		case err := <-served:
			if errors.Is(err, grpc.ErrServerStopped) {
				return nil
			}
			return err
		}
	}
}

func (s *Server) updateHealth() {
	state := grpc_health_v1.HealthCheckResponse_SERVING
	if s.Gate.Ready() != nil || s.service.Ready() != nil {
		state = grpc_health_v1.HealthCheckResponse_NOT_SERVING
	}
	s.health.SetServingStatus("", state)
	s.health.SetServingStatus(frauddv1.FraudService_ServiceDesc.ServiceName, state)
}

// Shutdown stops listening, and waits for calls in flight until ctx is done. It does not wait
// long for clients that only watch its health, or do not read their replies.
func (s *Server) Shutdown(ctx context.Context) {
	s.health.Shutdown()
	s.endStreams()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	context.AfterFunc(ctx, s.grpc.Stop)
	go func() {
		defer stop()
		for wasIdle := false; ctx.Err() == nil && (!wasIdle || s.answering.Load() > 0); time.Sleep(lastCall) {
			wasIdle = s.answering.Load() == 0
		}
	}()
	s.grpc.GracefulStop()
}
