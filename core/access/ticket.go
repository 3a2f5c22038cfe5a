package access

import (
	"fmt"
	"time"
)

const (
	// MaxBytes is the memory that all large requests and replies may hold at once.
	MaxBytes = 256 << 20
	// SmallBody is the size up to which a body needs no share of that, so that batches cannot
	// crowd out payments.
	SmallBody = 16 << 10
)

var (
	errBusy = fmt.Errorf("%w: it has as many requests at work as it can answer in time; try again shortly", ErrOverloaded)
	errFull = fmt.Errorf("%w: large requests already hold its %d MiB for them; try again shortly", ErrOverloaded, MaxBytes>>20)
)

// Ticket is one request's share of the work in flight. By Little's law, an accepted request takes
// at most about MaxInFlight divided by the daemon's rate, however much more is offered.
type Ticket struct {
	gate  *Gate
	bytes int64
	// crowd counts the requests at work when this one began, and is 0 until it has.
	crowd int64
	began time.Time
}

func (g *Gate) admits(inFlight int64) bool {
	return inFlight <= int64(g.Rules().MaxInFlight) && g.throttle.admits(inFlight)
}

// Ticket returns one that holds nothing yet.
func (g *Gate) Ticket() Ticket { return Ticket{gate: g} }

// Reserve takes memory for a body before it is read. It also fails if the request could not now begin.
func (t *Ticket) Reserve(bytes int) error {
	if !t.gate.admits(t.gate.requests.Load() + 1) {
		return errBusy
	}
	if t.gate.bytes.Add(int64(bytes)) > MaxBytes {
		t.gate.bytes.Add(-int64(bytes))
		return errFull
	}
	t.bytes += int64(bytes)
	return nil
}

// Charge takes memory that is in use already, such as a reply's.
func (t *Ticket) Charge(bytes int) {
	t.gate.bytes.Add(int64(bytes))
	t.bytes += int64(bytes)
}

// Begin takes a place among the requests at work. Call it once the body has come, so that slow
// senders hold none.
func (t *Ticket) Begin() error {
	crowd := t.gate.requests.Add(1)
	if !t.gate.admits(crowd) {
		t.gate.requests.Add(-1)
		return errBusy
	}
	t.crowd, t.began = crowd, time.Now()
	return nil
}

// Close gives back all that the ticket holds, after which it can be used again. It never fails.
func (t *Ticket) Close() error {
	if t.crowd > 0 {
		t.gate.requests.Add(-1)
		t.gate.throttle.note(t.crowd, t.began, time.Now())
	}
	if t.bytes > 0 {
		t.gate.bytes.Add(-t.bytes)
	}
	t.bytes, t.crowd = 0, 0
	return nil
}
