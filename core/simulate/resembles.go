package simulate

import (
	"regexp"

	"github.com/fraudd/fraudd/core/fraud"
)

var ownIDs = regexp.MustCompile(`^pay_[0-9a-f]{20} acc_[0-9a-f]{20}$`)

// Resembles reports whether a payment and its account have ids of the form that [Log] gives, or it was
// made up for a daemon.
func Resembles(t fraud.Transaction) bool {
	return IsMarked(t.ID) || ownIDs.MatchString(t.ID+" "+t.Account)
}
