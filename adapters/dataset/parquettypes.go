package dataset

import (
	"errors"
	"fmt"
	"math/big"
	"strconv"
	"time"

	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

// speller appends a Parquet value as a CSV file would have it.
type speller func(text []byte, v parquet.Value) []byte

const localTime = "2006-01-02T15:04:05.999999999"

// spellingOf returns nil for a column of floats, which are used as they are.
func spellingOf(leaf *parquet.Column) (speller, error) {
	if leaf.MaxRepetitionLevel() > 0 {
		return nil, errors.New("lists")
	}
	if logical := leaf.Type().LogicalType(); logical != nil {
		switch t := logical.Value.(type) {
		case *format.DateType:
			return spellTime(24*time.Hour, time.DateOnly), nil
		case *format.TimeType:
			return spellTime(unitOf(t.Unit), "15:04:05.999999999"), nil
		case *format.TimestampType:
			if t.IsAdjustedToUTC {
				return spellTime(unitOf(t.Unit), time.RFC3339Nano), nil
			}
			return spellTime(unitOf(t.Unit), localTime), nil
		case *format.DecimalType:
			return spellDecimal(int(t.Scale)), nil
		case *format.IntType:
			if !t.IsSigned {
				return spellUnsigned, nil
			}
		case *format.UUIDType:
			return spellUUID, nil
		}
	}
	switch leaf.Type().Kind() {
	case parquet.Float, parquet.Double:
		return nil, nil
	case parquet.Boolean:
		return func(text []byte, v parquet.Value) []byte { return strconv.AppendBool(text, v.Boolean()) }, nil
	case parquet.Int32, parquet.Int64:
		return func(text []byte, v parquet.Value) []byte { return strconv.AppendInt(text, integer(v), 10) }, nil
	case parquet.Int96:
		return spellInt96, nil
	case parquet.FixedLenByteArray:
		return nil, errors.New("16-bit floats or raw bytes")
	}
	return func(text []byte, v parquet.Value) []byte { return append(text, v.ByteArray()...) }, nil
}

func integer(v parquet.Value) int64 {
	if v.Kind() == parquet.Int32 {
		return int64(v.Int32())
	}
	return v.Int64()
}

func spellUnsigned(text []byte, v parquet.Value) []byte {
	if v.Kind() == parquet.Int32 {
		return strconv.AppendUint(text, uint64(v.Uint32()), 10)
	}
	return strconv.AppendUint(text, v.Uint64(), 10)
}

func spellUUID(text []byte, v parquet.Value) []byte {
	id := v.ByteArray()
	return fmt.Appendf(text, "%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:])
}

func unitOf(unit format.TimeUnit) time.Duration {
	switch unit.Value.(type) {
	case *format.MilliSeconds:
		return time.Millisecond
	case *format.MicroSeconds:
		return time.Microsecond
	}
	return time.Nanosecond
}

func spellTime(unit time.Duration, layout string) speller {
	return func(text []byte, v parquet.Value) []byte {
		n := integer(v)
		if unit >= time.Second {
			return time.Unix(n*int64(unit/time.Second), 0).UTC().AppendFormat(text, layout)
		}
		perSecond := int64(time.Second / unit)
		return time.Unix(n/perSecond, n%perSecond*int64(unit)).UTC().AppendFormat(text, layout)
	}
}

// spellInt96 reads Spark's timestamp in UTC: nanoseconds into a Julian day.
func spellInt96(text []byte, v parquet.Value) []byte {
	const julian1970 = 2_440_588
	t := v.Int96()
	return time.Unix((int64(t[2])-julian1970)*24*60*60, int64(t[1])<<32|int64(t[0])).UTC().AppendFormat(text, time.RFC3339Nano)
}

// spellDecimal writes 12.50 as 1250e-2, which no notation can misread.
func spellDecimal(scale int) speller {
	var digits, wrap big.Int
	return func(text []byte, v parquet.Value) []byte {
		if v.Kind() == parquet.Int32 || v.Kind() == parquet.Int64 {
			digits.SetInt64(integer(v))
		} else if twos := v.ByteArray(); digits.SetBytes(twos).BitLen() == 8*len(twos) && len(twos) > 0 {
			digits.Sub(&digits, wrap.Lsh(wrap.SetInt64(1), uint(8*len(twos))))
		}
		if digits.IsInt64() {
			text = strconv.AppendInt(text, digits.Int64(), 10)
		} else {
			text = digits.Append(text, 10)
		}
		if scale == 0 {
			return text
		}
		return strconv.AppendInt(append(text, 'e'), int64(-scale), 10)
	}
}
