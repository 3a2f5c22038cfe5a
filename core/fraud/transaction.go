package fraud

import "time"

// Transaction is one raw payment. Only Account, Amount and Time are always
// known; every other field's zero value means that it was not given.
type Transaction struct {
	ID      string
	Account string
	Amount  float64
	// Time's location decides the hour of day and the day of week.
	Time time.Time

	Currency      string
	Merchant      string
	Category      string
	Country       string
	HomeCountry   string
	Place         Place
	CardPresent   Flag
	Device        string
	AccountOpened time.Time

	// Attributes are extra text fields.
	Attributes map[string]string
	// Features are extra model inputs that the caller has computed.
	Features map[string]float32
}

// Place is a point on the globe, in degrees.
type Place struct {
	Lat, Lon float64
	Known    bool
}

// Flag is a yes or no that may not have been given.
type Flag uint8

// The values of a [Flag].
const (
	Unknown Flag = iota
	No
	Yes
)

// Entry is a payment in a [Log], with what became known of it.
type Entry struct {
	Transaction
	// Decision is "" if the log does not say how the payment was decided.
	Decision Decision
	// Label is "" for a payment that has none.
	Label Decision
	// LabelTime is when the label arrived, or zero if the log does not say.
	LabelTime   time.Time
	LabelAuthor Author
}

// AppendLabel adds the entry's label, if it has one. Without a time, it is due after delay.
func (e *Entry) AppendLabel(labels []Label, delay time.Duration) []Label {
	switch {
	case e.Label == "":
		return labels
	case e.LabelTime.IsZero():
		return append(labels, Label{e.Label, e.Time.Add(delay), e.LabelAuthor})
	}
	return append(labels, Label{e.Label, e.LabelTime, e.LabelAuthor})
}

// Log is a list of raw payments, in any order. It is safe for concurrent use.
type Log interface {
	Len() int
	At(i int) Entry
	// Time is that of payment i, and cheaper than At.
	Time(i int) time.Time
}

// Entries is the plainest [Log].
type Entries []Entry

// Len counts the payments.
func (e Entries) Len() int { return len(e) }

// At returns payment i.
func (e Entries) At(i int) Entry { return e[i] }

// Time returns that of payment i.
func (e Entries) Time(i int) time.Time { return e[i].Time }
