package wire

import (
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"google.golang.org/grpc/encoding"
	"google.golang.org/grpc/encoding/proto"
	"google.golang.org/grpc/mem"
	"google.golang.org/protobuf/encoding/protowire"

	"github.com/fraudd/fraudd/plugins/sdk/wire/pluginv1"
)

// The tags of the fields of ScoreRequest, its Rows, and ScoreResponse.
const (
	idTag            = 1<<3 | uint64(protowire.VarintType)
	rowsTag          = 2<<3 | uint64(protowire.BytesType)
	countTag         = 1<<3 | uint64(protowire.VarintType)
	numbersTag       = 2<<3 | uint64(protowire.BytesType)
	textTag          = 3<<3 | uint64(protowire.BytesType)
	probabilitiesTag = 2<<3 | uint64(protowire.BytesType)
)

// codec writes and reads the same bytes as protobuf's, which would copy a Score
// message's matrix three times more and clear a mebibyte at each end. It sends the
// matrix from where it lies, so that must stay as it is until the other end has
// replied. It receives into the room that the message already has.
type codec struct{ general encoding.CodecV2 }

func newCodec() codec { return codec{encoding.GetCodecV2(proto.Name)} }

// Name is empty so that the content type stays plain application/grpc.
func (codec) Name() string { return "" }

func (c codec) Marshal(message any) (mem.BufferSlice, error) {
	switch m := message.(type) {
	case *pluginv1.ScoreRequest:
		if rows := m.GetRows(); !mem.IsBelowBufferPoolingThreshold(len(rows.GetNumbers())) {
			var texts []byte
			for _, text := range rows.GetTexts() {
				texts = protowire.AppendString(protowire.AppendVarint(texts, textTag), text)
			}
			inner := varints(countTag, uint64(rows.GetCount()), numbersTag, uint64(len(rows.GetNumbers())))
			outer := varints(idTag, m.GetId(), rowsTag, uint64(len(inner)+len(rows.GetNumbers())+len(texts)))
			return mem.BufferSlice{append(outer, inner...), mem.SliceBuffer(rows.GetNumbers()), mem.SliceBuffer(texts)}, nil
		}
	case *pluginv1.ScoreResponse:
		if p := m.GetProbabilities(); !mem.IsBelowBufferPoolingThreshold(len(p)) {
			return mem.BufferSlice{varints(idTag, m.GetId(), probabilitiesTag, uint64(len(p))), mem.SliceBuffer(p)}, nil
		}
	}
	return c.general.Marshal(message)
}

func varints(values ...uint64) mem.SliceBuffer {
	packed := make([]byte, 0, len(values)*binary.MaxVarintLen64)
	for _, v := range values {
		packed = protowire.AppendVarint(packed, v)
	}
	return packed
}

// Unmarshal leaves a message with unknown fields, or a broken one, to protobuf.
func (c codec) Unmarshal(data mem.BufferSlice, message any) error {
	var r fieldReader
	r.Reset(data)
	defer r.Close()

	err := errUnusual
	switch m := message.(type) {
	case *pluginv1.ScoreRequest:
		err = r.request(m)
	case *pluginv1.ScoreResponse:
		err = r.response(m)
	}
	if err != nil {
		return c.general.Unmarshal(data, message)
	}
	return nil
}

var errUnusual = errors.New("the message is not laid out as usual")

// fieldReader reads the fields of Score messages, in the order of their numbers.
type fieldReader struct{ mem.Reader }

func (r *fieldReader) request(m *pluginv1.ScoreRequest) (err error) {
	if m.Id, err = r.field(idTag); err != nil {
		return err
	}
	if size, err := r.field(rowsTag); err != nil || size != uint64(r.Remaining()) {
		return errUnusual
	}
	count, err := r.field(countTag)
	if err != nil {
		return err
	}
	if m.Rows == nil {
		m.Rows = new(pluginv1.Rows)
	}
	rows := m.Rows
	rows.Count, rows.Texts = uint32(count), rows.Texts[:0]
	rows.Numbers, err = r.bytes(numbersTag, rows.Numbers)
	for text := []byte(nil); err == nil && r.Remaining() > 0; {
		text, err = r.bytes(textTag, text)
		rows.Texts = append(rows.Texts, string(text))
	}
	return err
}

func (r *fieldReader) response(m *pluginv1.ScoreResponse) (err error) {
	if m.Id, err = r.field(idTag); err != nil {
		return err
	}
	if m.Probabilities, err = r.bytes(probabilitiesTag, m.Probabilities); err != nil || r.Remaining() > 0 {
		return errUnusual
	}
	return nil
}

// field returns the value of the next field, or its length. It must have the tag.
func (r *fieldReader) field(tag uint64) (uint64, error) {
	if got, err := r.ReadByte(); err != nil || uint64(got) != tag {
		return 0, errUnusual
	}
	return binary.ReadUvarint(r)
}

// bytes reads the next field over those in room.
func (r *fieldReader) bytes(tag uint64, room []byte) ([]byte, error) {
	size, err := r.field(tag)
	if err != nil || size > uint64(r.Remaining()) {
		return nil, errUnusual
	}
	room = slices.Grow(room[:0], int(size))[:size]
	_, err = io.ReadFull(r, room)
	return room, err
}
