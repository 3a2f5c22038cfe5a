package feature

import (
	"math"
	"strings"
	"time"

	"github.com/fraudd/fraudd/core/fraud"
)

// A window declares a summary of the earlier payments that share a key with the
// one in hand. It never includes that payment itself.
type window struct {
	aggregate aggregate
	// of is what is summarised. Payments that lack it are left out.
	of field
	// by makes the key. A payment that lacks any part of it reads NaN.
	by []field
	// span is how far back to look. A payment exactly that old is out.
	span time.Duration
	// prior smooths a fraudRate.
	prior prior
}

// An aggregate makes the state of a window that has seen nothing.
type aggregate func(w window, labelDelay time.Duration) fold

// A fold is one window's state for every key of a [group], by slot.
type fold interface {
	// advance and label concern every key. A fold may ignore them.
	advance(now micros)
	label(seq uint64, label fraud.Decision)
	// pay returns the window's reading for p, and then adds p to it.
	pay(slot int, p *payment) float64
	// reset gives the slot, which may be the next unused one, an empty history.
	reset(slot int)
	// reach is for how long a payment can change a reading.
	reach() micros
}

// micros is a duration, or a time since 1970, in microseconds. Nanoseconds would
// overflow on the far dates that real logs hold by mistake.
type micros = int64

// A payment is a transaction as the windows see it.
type payment struct {
	*fraud.Transaction
	seq uint64
	at  micros
}

// A field is a part of a payment that a window is of or by.
type field uint8

const (
	anything field = iota // which every payment has
	account
	merchant
	category
	country
	device
	purchase // the amount, if it is above zero
	place
)

// text returns the value of a text field, or "".
func (f field) text(tx *fraud.Transaction) string {
	switch f {
	case account:
		return tx.Account
	case merchant:
		return tx.Merchant
	case category:
		return tx.Category
	case country:
		return strings.ToUpper(tx.Country)
	case device:
		return tx.Device
	default:
		return ""
	}
}

// in reports whether tx has the field.
func (f field) in(tx *fraud.Transaction) bool {
	switch f {
	case anything:
		return true
	case purchase:
		return tx.Amount > 0 && tx.Amount <= math.MaxFloat64
	case place:
		return tx.Place.Known && math.Abs(tx.Place.Lat) <= 90 && math.Abs(tx.Place.Lon) <= 360
	default:
		return f.text(tx) != ""
	}
}

// perKey is what every fold is built on: a state S for each slot.
type perKey[S any] struct {
	of     field
	span   micros
	states []S
}

func newPerKey[S any](w window) perKey[S] {
	return perKey[S]{of: w.of, span: w.span.Microseconds()}
}

func (*perKey[S]) advance(micros) {}

func (*perKey[S]) label(uint64, fraud.Decision) {}

func (k *perKey[S]) reach() micros { return k.span }

func (k *perKey[S]) reset(slot int) {
	var empty S
	if slot == len(k.states) {
		k.states = append(k.states, empty)
	}
	k.states[slot] = empty
}
