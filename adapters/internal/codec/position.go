// Package codec turns records into bytes and back, in the same way for every store and for backups.
package codec

import (
	"cmp"
	"encoding/binary"
	"math"
	"time"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/ports"
)

const (
	// PositionSize is the length of a position's bytes, which sort as positions do.
	PositionSize = 16
	// signBit is flipped, so that times before 1970 sort first.
	signBit = 1 << 63
)

// EndOfTime is beyond every record.
var EndOfTime = fraud.Position{Time: math.MaxInt64, Received: math.MaxInt64}

// AppendPosition appends the bytes of p.
func AppendPosition(to []byte, p fraud.Position) []byte {
	to = binary.BigEndian.AppendUint64(to, uint64(p.Time)^signBit)
	return binary.BigEndian.AppendUint64(to, uint64(p.Received)^signBit)
}

// Position reads the one that b begins with.
func Position(b []byte) fraud.Position {
	return fraud.Position{
		Time:     int64(binary.BigEndian.Uint64(b) ^ signBit),
		Received: int64(binary.BigEndian.Uint64(b[8:]) ^ signBit),
	}
}

// AppendAccount appends an account so that no other's bytes begin with the same.
func AppendAccount(to []byte, account string) []byte {
	return append(binary.AppendUvarint(to, uint64(len(account))), account...)
}

// Compare orders positions, oldest first.
func Compare(a, b fraud.Position) int {
	return cmp.Or(cmp.Compare(a.Time, b.Time), cmp.Compare(a.Received, b.Received))
}

// Bounds returns the first position in scope and the first beyond it. They may be out of order.
func Bounds(scope ports.Scope) (lower, upper fraud.Position) {
	lower, upper = startOf(scope.From), EndOfTime
	if !scope.Until.IsZero() {
		upper = startOf(scope.Until)
	}
	switch after := scope.After; {
	case after == nil:
	case scope.NewestFirst && Compare(*after, upper) < 0:
		upper = *after
	case !scope.NewestFirst && Compare(*after, lower) >= 0:
		lower = fraud.Position{Time: after.Time, Received: min(after.Received, math.MaxInt64-1) + 1}
	}
	return lower, upper
}

// startOf returns the position that parts the payments before t from the rest.
func startOf(t time.Time) fraud.Position {
	// Unlike UnixNano, Sub saturates.
	return fraud.Position{Time: int64(t.Sub(time.Unix(0, 0))), Received: math.MinInt64}
}

// storable says whether t lies strictly within the range of nanoseconds since 1970.
func storable(t time.Time) bool {
	return t.After(time.Unix(0, math.MinInt64)) && t.Before(time.Unix(0, math.MaxInt64))
}
