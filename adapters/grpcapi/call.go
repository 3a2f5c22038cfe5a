package grpcapi

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"sync/atomic"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/mem"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	"github.com/fraudd/fraudd/core/access"
	"github.com/fraudd/fraudd/core/scoring"
)

const maxDepth = 32

var errSlow = status.Error(codes.DeadlineExceeded, "the client took too long to send a request or to read a reply")

// A call admits each message that it receives, and holds its place until the reply.
type call struct {
	grpc.ServerStream
	server      *Server
	ctx         context.Context
	id          string
	role        access.Role
	credentials []byte

	prefix             [5]byte
	ticket             access.Ticket
	answering, replied bool
	shed               atomic.Bool
}

// wire is the part of gRPC's transport that gives a message's length before the message. RecvMsg
// would take in all of it first, and many at once could exhaust memory.
type wire interface {
	ReadMessageHeader(prefix []byte) error
	Read(n int) (mem.BufferSlice, error)
	WriteStatus(*status.Status) error
}

func (c *call) wire() wire { return grpc.ServerTransportStreamFromContext(c.ctx).(wire) }

func (c *call) Context() context.Context { return c.ctx }

func (c *call) RecvMsg(message any) error {
	if err := c.patiently(c.await); errors.Is(err, io.EOF) {
		return status.Error(codes.InvalidArgument, "the call has no request")
	} else if err != nil {
		return err
	}
	return c.receive(message.(proto.Message))
}

func (c *call) SendMsg(message any) error {
	if c.settle(); !c.replied {
		c.replied = true
		_ = c.SetHeader(metadata.MD{idHeader: {c.id}}) // which fails only if the handler has sent its own
	}
	return c.ServerStream.SendMsg(message)
}

// await returns once a message begins, or with io.EOF.
func (c *call) await() error {
	c.settle()
	err := c.wire().ReadMessageHeader(c.prefix[:])
	if err == nil || errors.Is(err, io.EOF) {
		return err
	}
	return cutOff(err)
}

// receive reads the message that has begun.
func (c *call) receive(message proto.Message) error {
	c.answering = true
	c.server.answering.Add(1)
	compressed, size := c.prefix[0] != 0, int(binary.BigEndian.Uint32(c.prefix[1:]))
	switch {
	case compressed:
		return status.Error(codes.Unimplemented, "the message is compressed; send it plain")
	case size > maxMessage:
		return statusOf(fmt.Errorf("%w: a message may have %d MiB", scoring.ErrTooLarge, maxMessage>>20))
	case size > access.SmallBody && !c.role.Works():
		return statusOf(fmt.Errorf("%w: this method's message may have %d KiB", scoring.ErrTooLarge, access.SmallBody>>10))
	case size > access.SmallBody:
		if err := c.ticket.Reserve(size); err != nil {
			return c.overloaded(err)
		}
	}
	var data mem.BufferSlice
	if err := c.patiently(func() (err error) { data, err = c.wire().Read(size); return err }); err != nil {
		return cutOff(err)
	}
	whole := data.MaterializeToBuffer(mem.DefaultBufferPool())
	defer whole.Free()
	if data.Free(); size > access.SmallBody {
		decoded := decodedSize(message.ProtoReflect().Descriptor(), whole.ReadOnlyData(), 0)
		if size+decoded > access.MaxBytes {
			return statusOf(fmt.Errorf("%w: the message has so many values that they would take over %d MiB; send fewer at a time", scoring.ErrTooLarge, access.MaxBytes>>20))
		} else if err := c.ticket.Reserve(decoded); err != nil {
			return c.overloaded(err)
		}
	}
	if c.role.Works() {
		if err := c.ticket.Begin(); err != nil {
			c.server.Gate.Pace()
			return c.overloaded(err)
		}
	}
	if err := (proto.UnmarshalOptions{RecursionLimit: maxDepth}).Unmarshal(whole.ReadOnlyData(), message); err != nil {
		return statusOf(fmt.Errorf("the message is not a valid %s: %w", proto.MessageName(message), err))
	}
	return nil
}

// patiently ends the call if the client keeps it waiting too long.
func (c *call) patiently(wait func() error) error {
	timer := time.AfterFunc(c.server.patience, func() { _ = c.wire().WriteStatus(status.Convert(errSlow)) })
	if err := wait(); timer.Stop() {
		return err
	}
	return errSlow
}

func cutOff(err error) error {
	if _, ok := status.FromError(err); ok {
		return err
	}
	return status.Error(codes.Canceled, "the request was cut off")
}

func (c *call) overloaded(err error) error {
	if c.shed.Store(true); c.role == access.Decide {
		err = &scoring.Failure{Decision: c.server.service.OnFailure(), Err: err}
	}
	return statusOf(err)
}

// settle gives back what the last message held.
func (c *call) settle() {
	if c.answering {
		c.answering = false
		c.ticket.Close()
		c.server.answering.Add(-1)
	}
}
