package fraud

import "time"

// Revision tells the states of one record apart, since a record only ever gains.
type Revision struct {
	Decided, Shadowed bool
	Labels            int
}

// Revision returns the record's present one.
func (r *Record) Revision() Revision {
	return Revision{Decided: r.Outcome != nil, Shadowed: r.Outcome != nil && len(r.Outcome.Shadows) > 0, Labels: len(r.Labels)}
}

// Change is a record that has gained something since some revision.
type Change struct {
	*Record
	Since Revision
}

// Event returns what the change adds to history, if anything.
func (c Change) Event() (_ Event, ok bool) {
	return Event{Transaction: c.Transaction, Received: c.Received, Labels: c.Labels, Known: c.Since.Labels}, len(c.Labels) > c.Since.Labels
}

// Event is something that features can see: a new payment, or else new labels for one.
type Event struct {
	Transaction
	Received time.Time
	// Labels is empty for a new payment. The first Known of them are not new.
	Labels []Label
	Known  int
}

// Arrival returns the event of a record's payment.
func (r *Record) Arrival() Event { return Event{Transaction: r.Transaction, Received: r.Received} }

// IsArrival reports whether the event is a new payment.
func (e *Event) IsArrival() bool { return len(e.Labels) == 0 }
