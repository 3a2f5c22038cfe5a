package valkeystore

import (
	"encoding/binary"
	"errors"

	"github.com/valkey-io/valkey-go"

	"github.com/fraudd/fraudd/adapters/internal/codec"
	"github.com/fraudd/fraudd/core/fraud"
)

// A record's value begins with a header, which a script compares without decoding: the position,
// whether it is decided and shadowed, and the count of labels. The codec's bytes follow.
const headerSize = codec.PositionSize + 2 + 4

func appendHeader(to []byte, p fraud.Position, revision fraud.Revision) []byte {
	to = append(append(codec.AppendPosition(to, p), flag(revision.Decided)...), flag(revision.Shadowed)...)
	return binary.BigEndian.AppendUint32(to, uint32(revision.Labels))
}

func decodeValue(message *valkey.ValkeyMessage) (*fraud.Record, error) {
	value, err := message.AsBytes()
	if err != nil || len(value) < headerSize {
		return nil, errors.New("a record is missing or damaged; restore a backup under a new prefix")
	}
	return codec.DecodeRecord(codec.Position(value), value[headerSize:])
}

// editionField names an edition in a shard's hash of them.
func editionField(id uint64) string { return string(binary.BigEndian.AppendUint64(nil, id)) }
