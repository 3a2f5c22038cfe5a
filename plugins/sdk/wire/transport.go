package wire

import (
	"math"

	"google.golang.org/grpc"
)

const (
	// window is fixed, because gRPC otherwise sizes it by sending a ping with each
	// batch, and a local socket has nothing to measure.
	window = 4 * pieceBytes
	// buffer lets a large batch leave and arrive in few system calls.
	buffer = 256 << 10
	// maxAnswer keeps a plugin that serves from taking the daemon's memory.
	maxAnswer = 16 << 20
)

// anySize lifts maxAnswer for training and augmenting, where a plugin may send a whole
// model or table in one message.
var anySize = grpc.MaxCallRecvMsgSize(math.MaxInt32)

// DialOptions tune the host's end of a connection.
func DialOptions() []grpc.DialOption {
	return []grpc.DialOption{
		grpc.WithStaticStreamWindowSize(window),
		grpc.WithStaticConnWindowSize(window),
		grpc.WithWriteBufferSize(buffer),
		grpc.WithReadBufferSize(buffer),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(maxAnswer)),
		grpc.WithIdleTimeout(0), // the socket is deleted, so there is no dialling again
	}
}

// NewGRPCServer returns a server that is tuned for the plugin's end.
func NewGRPCServer(options []grpc.ServerOption) *grpc.Server {
	return grpc.NewServer(append(options,
		grpc.StaticStreamWindowSize(window),
		grpc.StaticConnWindowSize(window),
		grpc.WriteBufferSize(buffer),
		grpc.ReadBufferSize(buffer),
		grpc.ForceServerCodecV2(newCodec()),
		grpc.MaxRecvMsgSize(math.MaxInt32), // one row cannot be cut, however large
	)...)
}
