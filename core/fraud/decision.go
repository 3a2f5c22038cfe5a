// Package fraud holds the values that every other package speaks in: payments,
// batches of rows, scores and decisions. It depends on nothing else in fraudd.
package fraud

import "slices"

// Decision is what becomes of a payment, and also the name of a class. Its zero
// value is no decision at all, so that a forgotten one never reads as legitimate.
type Decision string

// The decisions, from the most lenient to the strictest.
const (
	Legitimate Decision = "legitimate"
	Review     Decision = "review"
	Fraudulent Decision = "fraudulent"
)

// Classes names what a scorer tells apart, in the order of its probabilities.
type Classes []string

// TwoClasses is legitimate against fraudulent.
func TwoClasses() Classes { return Classes{string(Legitimate), string(Fraudulent)} }

// ThreeClasses is legitimate, review and fraudulent.
func ThreeClasses() Classes { return Classes{string(Legitimate), string(Review), string(Fraudulent)} }

// AboutFraud reports whether c is [TwoClasses] or [ThreeClasses], so that the
// first class is legitimate and the last is fraud. Any other classes belong to a
// plain classifier.
func (c Classes) AboutFraud() bool {
	return slices.Equal(c, TwoClasses()) || slices.Equal(c, ThreeClasses())
}
