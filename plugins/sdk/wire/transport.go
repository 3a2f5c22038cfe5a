package wire

import (
	"math"

	"google.golang.org/grpc"
)

const (
	// window is fixed, because gRPC otherwise sizes it by sending a ping with each
	// batch, and a local socket has nothing to measure.
	window = 4 * pieceBytes
	// writeBuffer lets a large batch leave in few system calls.
	writeBuffer = 256 << 10
)

// DialOptions tune the host's end of a connection.
func DialOptions() []grpc.DialOption {
	return []grpc.DialOption{
		grpc.WithStaticStreamWindowSize(window),
		grpc.WithStaticConnWindowSize(window),
		grpc.WithWriteBufferSize(writeBuffer),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(math.MaxInt32)),
		grpc.WithIdleTimeout(0), // the socket is deleted, so there is no dialling again
	}
}

// NewGRPCServer returns a server that is tuned for the plugin's end.
func NewGRPCServer(options []grpc.ServerOption) *grpc.Server {
	return grpc.NewServer(append(options,
		grpc.StaticStreamWindowSize(window),
		grpc.StaticConnWindowSize(window),
		grpc.WriteBufferSize(writeBuffer),
		grpc.MaxRecvMsgSize(math.MaxInt32), // one row cannot be cut, however large
	)...)
}
