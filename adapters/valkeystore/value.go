package valkeystore

import (
	"encoding/binary"
	"errors"

	"github.com/valkey-io/valkey-go"

	"github.com/fraudd/fraudd/adapters/internal/codec"
	"github.com/fraudd/fraudd/core/fraud"
)

// A record's value begins with a header, which a script compares without decoding: the position,
// whether it is decided and shadowed, and the count of labels. Then comes a byte that counts
// its open reviews, 0 or 1, any such review, and the codec's bytes of the record.
const headerSize = codec.PositionSize + 2 + 4

func appendHeader(to []byte, p fraud.Position, revision fraud.Revision) []byte {
	to = append(append(codec.AppendPosition(to, p), flag(revision.Decided)...), flag(revision.Shadowed)...)
	return binary.BigEndian.AppendUint32(to, uint32(revision.Labels))
}

func appendReview(to []byte, r *fraud.Record) []byte {
	if !r.IsOpenReview() {
		return append(to, 0)
	}
	return codec.AppendReview(append(to, 1), codec.ReviewOf(r))
}

func decodeValue(message *valkey.ValkeyMessage) (*fraud.Record, error) {
	value, err := message.AsBytes()
	start := headerSize + 1
	if len(value) >= start {
		start += int(value[headerSize]) * codec.ReviewSize
	}
	if err != nil || len(value) < start {
		return nil, errors.New("a record is missing or damaged; restore a backup under a new prefix")
	}
	return codec.DecodeRecord(codec.Position(value), value[start:])
}

// editionField names an edition in a shard's hash of them.
func editionField(id uint64) string { return string(binary.BigEndian.AppendUint64(nil, id)) }
