package codec

import (
	"fmt"
	"math"
	"time"

	"google.golang.org/protobuf/encoding/protowire"

	"github.com/fraudd/fraudd/core/fraud"
)

// DecodeRecord reads a storev1.Record. Every start of the daemon reads them all, so it
// skips the generated message, and cuts all of a record's texts from one string.
func DecodeRecord(p fraud.Position, value []byte) (*fraud.Record, error) {
	r := &fraud.Record{Received: timeOf(p.Received)}
	r.Time = timeOf(p.Time)
	m := fields{bytes: value, text: string(value)}
	for end := len(value); m.next(end); {
		switch m.number {
		case 1:
			r.ID = m.string()
		case 2:
			r.Account = m.string()
		case 3:
			r.Amount = math.Float64frombits(m.bits)
		case 4:
			r.Currency = m.string()
		case 5:
			r.Merchant = m.string()
		case 6:
			r.Category = m.string()
		case 7:
			r.Country = m.string()
		case 8:
			r.HomeCountry = m.string()
		case 9:
			r.Place.Lat = math.Float64frombits(m.bits)
		case 10:
			r.Place.Lon = math.Float64frombits(m.bits)
		case 11:
			r.Place.Known = m.bits != 0
		case 12:
			r.CardPresent = fraud.Flag(m.bits)
		case 13:
			r.Device = m.string()
		case 14:
			r.AccountOpened = timeOf(int64(m.bits))
		case 15:
			r.Outcome = m.outcome()
		case 16:
			r.Stamped = m.bits != 0
		case 17:
			r.Attributes = withEntry(r.Attributes, &m, (*fields).string)
		case 18:
			r.Features = withEntry(r.Features, &m, (*fields).float)
		case 19:
			r.Labels = append(r.Labels, m.label())
		}
	}
	if m.err != nil {
		return nil, fmt.Errorf("the record of a payment at %s is damaged: %w", r.Time.Format(time.RFC3339Nano), m.err)
	}
	return r, nil
}

func (m *fields) outcome() *fraud.Outcome {
	both := new(struct {
		fraud.Outcome
		probabilities [3]float32
	})
	o := &both.Outcome
	for end := m.enter(); m.next(end); {
		switch m.number {
		case 1:
			o.Decision = fraud.Decision(m.string())
		case 2:
			o.Rule = m.string()
		case 3:
			o.Probabilities = m.appendFloats(both.probabilities[:0])
		case 4:
			o.Stage = m.string()
		case 5:
			o.Reasons = append(o.Reasons, m.reason())
		case 6:
			o.Degraded = append(o.Degraded, m.string())
		case 7:
			o.Missing = append(o.Missing, m.string())
		case 8:
			o.Challenger = m.string()
		case 9:
			o.Shadows = append(o.Shadows, m.shadow())
		}
	}
	return o
}

func (m *fields) shadow() (s fraud.Shadow) {
	for end := m.enter(); m.next(end); {
		switch m.number {
		case 1:
			s.Name = m.string()
		case 2:
			s.Decision = fraud.Decision(m.string())
		case 3:
			s.Score = m.float()
		case 4:
			s.Rule = m.string()
		}
	}
	return s
}

func (m *fields) reason() (why fraud.Reason) {
	for end := m.enter(); m.next(end); {
		switch m.number {
		case 1:
			why.Input = m.string()
		case 2:
			why.Rule = m.string()
		case 3:
			why.Branch = m.string()
		case 4:
			why.Number = m.float()
		case 5:
			why.Text = m.string()
		case 6:
			why.Effect = m.float()
		}
	}
	return why
}

func (m *fields) label() (label fraud.Label) {
	for end := m.enter(); m.next(end); {
		switch m.number {
		case 1:
			label.Class = fraud.Decision(m.string())
		case 2:
			label.Time = timeOf(int64(m.bits))
		case 3:
			label.By = m.string()
		case 4:
			label.Key = m.string()
		}
	}
	return label
}

// withEntry adds the current field, an entry of a map, to entries, which may be nil.
func withEntry[V string | float32](entries map[string]V, m *fields, read func(*fields) V) map[string]V {
	var key string
	var value V
	for end := m.enter(); m.next(end); {
		switch m.number {
		case 1:
			key = m.string()
		case 2:
			value = read(m)
		}
	}
	if entries == nil {
		entries = map[string]V{}
	}
	entries[key] = value
	return entries
}

func timeOf(nanoseconds int64) time.Time { return time.Unix(0, nanoseconds).UTC() }

// fields walks the fields of a protobuf message, which it holds twice.
type fields struct {
	bytes []byte
	text  string
	err   error

	// The current field has a number, and either bits or the contents from start to end.
	number     protowire.Number
	bits       uint64
	start, end int
}

// next moves to the next field of the message that ends at end.
func (m *fields) next(end int) bool {
	if m.end >= end || m.err != nil {
		return false
	}
	number, kind, size := protowire.ConsumeTag(m.bytes[m.end:end])
	var contents []byte
	if size > 0 {
		m.end += size
		switch rest := m.bytes[m.end:end]; kind {
		case protowire.BytesType:
			contents, size = protowire.ConsumeBytes(rest)
		case protowire.VarintType:
			m.bits, size = protowire.ConsumeVarint(rest)
		case protowire.Fixed64Type:
			m.bits, size = protowire.ConsumeFixed64(rest)
		case protowire.Fixed32Type:
			var bits uint32
			bits, size = protowire.ConsumeFixed32(rest)
			m.bits = uint64(bits)
		default:
			size = protowire.ConsumeFieldValue(number, kind, rest)
		}
	}
	if size < 0 {
		m.err = protowire.ParseError(size)
		return false
	}
	m.number, m.end = number, m.end+size
	m.start = m.end - len(contents)
	return true
}

// enter steps into the current field, a message, and returns its end.
func (m *fields) enter() (end int) {
	end, m.end = m.end, m.start
	return end
}

func (m *fields) string() string { return m.text[m.start:m.end] }

func (m *fields) float() float32 { return math.Float32frombits(uint32(m.bits)) }

func (m *fields) appendFloats(floats []float32) []float32 {
	for packed := m.bytes[m.start:m.end]; len(packed) >= 4; packed = packed[4:] {
		bits, _ := protowire.ConsumeFixed32(packed)
		floats = append(floats, math.Float32frombits(bits))
	}
	return floats
}
