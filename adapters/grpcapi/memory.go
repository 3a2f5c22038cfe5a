package grpcapi

import (
	"runtime"
	"sync"

	"google.golang.org/grpc/encoding"
	"google.golang.org/grpc/mem"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/reflect/protoreflect"
)

// About how many bytes one value takes once it is decoded, besides its contents.
const (
	messageSize = 72
	textSize    = 24
	wordSize    = 8
)

// decodedSize estimates the memory that decoding a message takes, which for many empty values is
// dozens of times its length. It stops where the message is malformed, as decoding does.
func decodedSize(message protoreflect.MessageDescriptor, data []byte, depth int) (size int) {
	for fields := message.Fields(); len(data) > 0 && depth <= maxDepth; {
		number, kind, n := protowire.ConsumeField(data)
		if n < 0 {
			break
		}
		switch field := fields.ByNumber(number); {
		case field == nil || kind != protowire.BytesType:
			size += max(n, wordSize)
		case field.Message() != nil:
			_, _, tag := protowire.ConsumeTag(data)
			inner, _ := protowire.ConsumeBytes(data[tag:])
			size += messageSize + decodedSize(field.Message(), inner, depth+1)
		case field.IsPacked() && field.Kind() != protoreflect.FloatKind && field.Kind() != protoreflect.DoubleKind:
			size += wordSize * n
		default:
			size += textSize + n
		}
		data = data[n:]
	}
	return size
}

// largeReply is the size above which a reply counts against the gate's memory until it is sent.
const largeReply = 1 << 20

// chargingCodec sees to that, since a call ends while its reply may still wait for the client.
type chargingCodec struct {
	encoding.CodecV2
	server *Server
}

func (c chargingCodec) Marshal(message any) (mem.BufferSlice, error) {
	encoded, err := c.CodecV2.Marshal(message)
	if err != nil || encoded.Len() <= largeReply {
		return encoded, err
	}
	defer encoded.Free()
	data, ticket := encoded.Materialize(), c.server.Gate.Ticket()
	ticket.Charge(len(data))
	refund := sync.OnceValue(ticket.Close)
	// gRPC does not free what it still held for a connection that broke.
	runtime.AddCleanup(&data[0], func(refund func() error) { _ = refund() }, refund)
	return mem.BufferSlice{mem.NewBuffer(&data, refunder{refund: refund})}, nil
}

// refunder is a pool that is only given a buffer back.
type refunder struct {
	mem.NopBufferPool
	refund func() error
}

func (r refunder) Put(*[]byte) { _ = r.refund() }
