package grpcapi

import (
	"io"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/protobuf/proto"

	"github.com/fraudd/fraudd/core/access"
)

var errStopping = statusOf(access.ErrStopping)

// A conversation is a call with a stream of requests, which the server may have to end.
type conversation struct {
	*call
	// turn is full from the start of a request until the handler awaits the next, and for good
	// once the server has ended the stream.
	turn    chan struct{}
	hasTurn bool
	// sends is odd while a reply waits to be sent.
	sends atomic.Int64
}

// converse runs the handler on a goroutine of its own, since nothing else can end its wait for a
// client. The stream ends between two requests if the daemon stops or the key is revoked.
func (c *call) converse(implementation any, handler grpc.StreamHandler) error {
	v := &conversation{call: c, turn: make(chan struct{}, 1)}
	ended := make(chan error, 1)
	go func() { ended <- c.run(implementation, handler, v) }()

	var (
		reason   error
		turn     chan<- struct{} // nil until there is a reason to take it
		sends    int64
		stopping = c.server.stopping
	)
	for tick := time.Tick(c.server.patience); ; {
		replaced := c.server.Gate.Replaced()
		if _, err := c.authorize(); err != nil {
			reason, turn = err, v.turn
		}
		select {
		case err := <-ended:
			return err
		case <-replaced:
		case <-stopping:
			reason, turn, stopping = errStopping, v.turn, nil
		case turn <- struct{}{}:
			return reason
		case <-tick:
			before := sends
			if sends = v.sends.Load(); sends == before && sends%2 == 1 {
				return errSlow
			}
		}
	}
}

func (v *conversation) RecvMsg(message any) error {
	if v.hasTurn {
		v.hasTurn = false
		<-v.turn
	}
	if err := v.await(); err != nil {
		return err
	}
	select {
	case v.turn <- struct{}{}:
		v.hasTurn = true
	default:
		<-v.ctx.Done()
		return io.EOF
	}
	if _, err := v.authorize(); err != nil {
		return err
	}
	return v.receive(message.(proto.Message))
}

func (v *conversation) SendMsg(message any) error {
	v.sends.Add(1)
	defer v.sends.Add(1)
	return v.call.SendMsg(message)
}
