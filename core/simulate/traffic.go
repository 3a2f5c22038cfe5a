package simulate

import (
	"iter"
	"strconv"
	"strings"
	"time"

	"github.com/fraudd/fraudd/core/fraud"
)

// Mark begins the id of each payment that is made up for a daemon.
const Mark = "sim-"

// backlog is how far the reviewers of the made-up past are behind.
const backlog = 2 * day

// IsMarked reports whether an id is that of a payment which was made up for a daemon.
func IsMarked(id string) bool { return strings.HasPrefix(id, Mark) }

// Traffic yields payments without end, in time order, from o.Days before the day of now. It
// ignores o.Start.
func Traffic(o Options, now time.Time) iter.Seq[fraud.Entry] {
	return endless(o.Seed, o.Accounts, now.UTC().Truncate(day).AddDate(0, 0, -o.Days))
}

// MadeAt returns a payment of [Traffic] as a daemon gets it, if it is made at the given time. Its id
// is marked, and is that of no payment at another time.
func MadeAt(tx fraud.Transaction, at time.Time) fraud.Transaction {
	const digits = 10 // which tell the payments of one millisecond apart
	tx.ID, tx.Time = Mark+strconv.FormatInt(at.UnixMilli(), 36)+"-"+tx.ID[len(tx.ID)-digits:], at
	if tx.AccountOpened.After(at) {
		tx.AccountOpened = at
	}
	return tx
}

// Known returns the label that a daemon's owners would by now have given a payment, if any. They
// have looked into all that it held back, but for the latest, which are left to review. Of the others
// they have heard only if there was something to report.
func Known(e fraud.Entry, decided fraud.Decision, now time.Time) (label fraud.Label, ok bool) {
	label = fraud.Label{Class: e.Label, Time: e.LabelTime}
	if decided == fraud.Legitimate {
		return label, e.Label != fraud.Legitimate && label.Time.Before(now)
	}
	if e.Label == fraud.Review { // which was honest, and under that label would stay open
		label.Class = fraud.Legitimate
	}
	reviewed := e.Time.Add(backlog)
	if reviewed.Before(label.Time) {
		label.Time = reviewed
	}
	return label, reviewed.Before(now)
}
