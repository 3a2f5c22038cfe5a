package deciding

import (
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
)

const defaultPage, largestPage = 100, 1000

func checkLimit(limit int) error {
	if limit < 0 || limit > largestPage {
		return fmt.Errorf(`"limit" is %d; it must be from 1 to %d`, limit, largestPage)
	}
	return nil
}

var errCursor = errors.New(`"cursor" is not the "next" of an earlier page`)

func formatCursor(parts ...int64) string {
	var b []byte
	for _, part := range parts {
		b = binary.BigEndian.AppendUint64(b, uint64(part))
	}
	return hex.EncodeToString(b)
}

func parseCursor(cursor string, parts ...*int64) error {
	b, err := hex.DecodeString(cursor)
	if err != nil || len(b) != 8*len(parts) {
		return errCursor
	}
	for i, part := range parts {
		*part = int64(binary.BigEndian.Uint64(b[8*i:]))
	}
	return nil
}
