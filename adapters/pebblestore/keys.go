package pebblestore

import (
	"encoding/binary"

	"github.com/fraudd/fraudd/adapters/internal/codec"
	"github.com/fraudd/fraudd/core/fraud"
)

// A key's first byte names its table.
const (
	accountTable  = 'a' // length of the account, account, position: nothing
	editionTable  = 'e' // edition's id: storev1.Edition
	evidenceTable = 'f' // position: storev1.Evidence
	idTable       = 'i' // payment's id: position
	reviewTable   = 'o' // position of an open review: codec.Review
	recordTable   = 'p' // position: storev1.Record

	cardKeyDigestKey = "mcard"
)

// positionOf reads the position that ends a key.
func positionOf(key []byte) fraud.Position { return codec.Position(key[len(key)-codec.PositionSize:]) }

// The functions that make keys write over buffer, which may be nil.

func recordKey(buffer []byte, p fraud.Position) []byte {
	return codec.AppendPosition(append(buffer[:0], recordTable), p)
}

func evidenceKey(buffer []byte, p fraud.Position) []byte {
	return codec.AppendPosition(append(buffer[:0], evidenceTable), p)
}

func reviewKey(buffer []byte, p fraud.Position) []byte {
	return codec.AppendPosition(append(buffer[:0], reviewTable), p)
}

func accountKey(buffer []byte, account string, p fraud.Position) []byte {
	return codec.AppendPosition(codec.AppendAccount(append(buffer[:0], accountTable), account), p)
}

func idKey(buffer []byte, id string) []byte { return append(append(buffer[:0], idTable), id...) }

func editionKey(id uint64) []byte { return binary.BigEndian.AppendUint64([]byte{editionTable}, id) }
