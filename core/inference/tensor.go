package inference

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"strconv"

	"github.com/fraudd/fraudd/core/scoring"
)

// Datatype is the type of a tensor's values.
type Datatype string

// The datatypes that a request may use. Bytes is text.
const (
	Bool   Datatype = "BOOL"
	Int8   Datatype = "INT8"
	Int16  Datatype = "INT16"
	Int32  Datatype = "INT32"
	Int64  Datatype = "INT64"
	Uint8  Datatype = "UINT8"
	Uint16 Datatype = "UINT16"
	Uint32 Datatype = "UINT32"
	Uint64 Datatype = "UINT64"
	FP32   Datatype = "FP32"
	FP64   Datatype = "FP64"
	Bytes  Datatype = "BYTES"
)

// size is that of a packed value, or for text of the length before it. It is 0 for an unknown datatype.
func (d Datatype) size() int {
	switch d {
	case Bool, Int8, Uint8:
		return 1
	case Int16, Uint16:
		return 2
	case Int32, Uint32, FP32, Bytes:
		return 4
	case Int64, Uint64, FP64:
		return 8
	}
	return 0
}

// Header is all of a tensor but its values.
type Header struct {
	Name     string
	Datatype Datatype
	Shape    []int64
}

// Input is a tensor of a request.
type Input struct {
	Header
	Data Data
}

// Data is a tensor's values, row by row, in whichever form they came.
type Data interface {
	// Count counts the values, and checks their form. If that has rows, each must have this width.
	Count(width int) (int, error)
	// Next gives the next value to a field of the batch's last row. It is called at most Count times.
	Next(*scoring.Batch, *scoring.Field) error
}

type value interface {
	bool | int32 | int64 | uint32 | uint64 | float32 | float64 | []byte
}

// List returns the data in a slice.
func List[T value](values []T) Data { return &list[T]{values} }

type list[T value] struct{ rest []T }

func (l *list[T]) Count(int) (int, error) { return len(l.rest), nil }

func (l *list[T]) Next(b *scoring.Batch, f *scoring.Field) error {
	x := l.rest[0]
	l.rest = l.rest[1:]
	return set(b, f, x)
}

// set gives a field what the value would in JSON. So a field of text gets all the digits
// of an integer, and no more than a float32 has.
func set[T value](b *scoring.Batch, f *scoring.Field, value T) error {
	var number float64
	switch x := any(value).(type) {
	case []byte:
		return b.SetText(f, x)
	case bool:
		return b.SetText(f, strconv.AppendBool(make([]byte, 0, len("false")), x))
	case float32:
		if number = float64(x); f.Text {
			return b.SetText(f, strconv.AppendFloat(nil, number, 'f', -1, 32))
		}
	case int64:
		if number = float64(x); f.Text {
			return b.SetText(f, strconv.AppendInt(nil, x, 10))
		}
	case uint64:
		if number = float64(x); f.Text {
			return b.SetText(f, strconv.AppendUint(nil, x, 10))
		}
	case int32:
		number = float64(x)
	case uint32:
		number = float64(x)
	case float64:
		number = x
	}
	return b.SetNumber(f, number)
}

// Packed returns data in binary form: numbers are little-endian, and a text follows its length.
func Packed(datatype Datatype, data []byte) Data { return &packed{datatype, datatype.size(), data} }

type packed struct {
	datatype Datatype
	size     int
	rest     []byte
}

var le = binary.LittleEndian

func (p *packed) Count(int) (n int, err error) {
	if p.datatype != Bytes {
		if len(p.rest)%p.size != 0 {
			return 0, fmt.Errorf("its data has %d bytes, but each %s value takes %d", len(p.rest), p.datatype, p.size)
		}
		return len(p.rest) / p.size, nil
	}
	for rest := p.rest; len(rest) > 0; n++ {
		if len(rest) < p.size || int64(le.Uint32(rest)) > int64(len(rest)-p.size) {
			return 0, errors.New("its data ends within a text; each must follow its length, in 4 little-endian bytes")
		}
		rest = rest[p.size+int(le.Uint32(rest)):]
	}
	return n, nil
}

func (p *packed) take(n int) []byte {
	taken := p.rest[:n]
	p.rest = p.rest[n:]
	return taken
}

func (p *packed) Next(b *scoring.Batch, f *scoring.Field) error {
	switch x := p.take(p.size); p.datatype {
	case FP32:
		return set(b, f, math.Float32frombits(le.Uint32(x)))
	case FP64:
		return set(b, f, math.Float64frombits(le.Uint64(x)))
	case Bool:
		return set(b, f, x[0] != 0)
	case Int8:
		return set(b, f, int32(int8(x[0])))
	case Int16:
		return set(b, f, int32(int16(le.Uint16(x))))
	case Int32:
		return set(b, f, int32(le.Uint32(x)))
	case Int64:
		return set(b, f, int64(le.Uint64(x)))
	case Uint8:
		return set(b, f, uint32(x[0]))
	case Uint16:
		return set(b, f, uint32(le.Uint16(x)))
	case Uint32:
		return set(b, f, le.Uint32(x))
	case Uint64:
		return set(b, f, le.Uint64(x))
	default:
		return set(b, f, p.take(int(le.Uint32(x))))
	}
}
