// Package grpcapi serves fraudd's gRPC API, with health checks and reflection.
package grpcapi

import (
	"context"
	"errors"
	"net"
	"runtime"
	"runtime/debug"
	"time"

	"github.com/hashicorp/go-hclog"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/health"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/reflection"
	"google.golang.org/grpc/status"

	"github.com/fraudd/fraudd/adapters/grpcapi/frauddv1"
	"github.com/fraudd/fraudd/core/deciding"
)

const (
	maxMessage = 16 << 20
	// streamWindow is how far a client may send ahead, and maxCalls is for each connection.
	streamWindow = 1 << 20
	maxCalls     = 1000
	// handshakeTimeout is short, since not even Stop ends a connection that has yet to speak.
	handshakeTimeout = 5 * time.Second
	// healthPeriod is how stale the health service's answer can be.
	healthPeriod = 200 * time.Millisecond
)

// Server answers gRPC calls from a service.
type Server struct {
	service    *deciding.Service
	grpc       *grpc.Server
	health     *health.Server
	endStreams context.CancelFunc
}

// New returns a server that is not yet listening.
func New(service *deciding.Service, log hclog.Logger) *Server {
	s := &Server{
		service: service,
		health:  health.NewServer(),
		grpc: grpc.NewServer(
			grpc.MaxRecvMsgSize(maxMessage),
			// With fixed windows, gRPC sends no pings to size them.
			grpc.StaticStreamWindowSize(streamWindow),
			grpc.StaticConnWindowSize(maxMessage),
			grpc.MaxConcurrentStreams(maxCalls),
			grpc.ConnectionTimeout(handshakeTimeout),
			// Standing workers keep their grown stacks, which a new goroutine for each call cannot.
			grpc.NumStreamWorkers(uint32(32*runtime.GOMAXPROCS(0))),
			grpc.UnaryInterceptor(recoverPanics(log)),
		),
	}
	streams, end := context.WithCancel(context.Background())
	s.endStreams = end
	frauddv1.RegisterFraudServiceServer(s.grpc, fraudService{service: service, log: log, stopping: streams.Done()})
	grpc_health_v1.RegisterHealthServer(s.grpc, s.health)
	registerInference(s.grpc, service)
	reflection.Register(s.grpc)
	return s
}

// Serve answers calls until Shutdown, and then returns nil.
func (s *Server) Serve(listener net.Listener) error {
	s.updateHealth()
	served := make(chan error, 1)
	go func() { served <- s.grpc.Serve(listener) }()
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
	if s.service.Ready() != nil {
		state = grpc_health_v1.HealthCheckResponse_NOT_SERVING
	}
	s.health.SetServingStatus("", state)
	s.health.SetServingStatus(frauddv1.FraudService_ServiceDesc.ServiceName, state)
}

// Shutdown stops listening, and waits for calls in flight until ctx is done. It then
// ends the rest, which may be no more than clients that watch its health.
func (s *Server) Shutdown(ctx context.Context) {
	s.health.Shutdown()
	s.endStreams()
	defer context.AfterFunc(ctx, s.grpc.Stop)()
	s.grpc.GracefulStop()
}

func recoverPanics(log hclog.Logger) grpc.UnaryServerInterceptor {
	return func(ctx context.Context, request any, _ *grpc.UnaryServerInfo, handler grpc.UnaryHandler) (response any, err error) {
		err = guarded(log, func() (err error) {
			response, err = handler(ctx, request)
			return err
		})
		return response, err
	}
}

// guarded makes a panic the failure of one call.
func guarded(log hclog.Logger, call func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			log.Error("call panicked", "cause", cause, "stack", string(debug.Stack()))
			err = status.Error(codes.Internal, "internal error")
		}
	}()
	return call()
}
