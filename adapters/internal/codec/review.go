package codec

import (
	"encoding/binary"
	"errors"
	"math"

	"github.com/cespare/xxhash/v2"

	"github.com/fraudd/fraudd/core/fraud"
)

// The lengths of a rank's bytes, which sort as ranks do, and of a review's, which begin with those
// and end in its names.
const (
	RankSize   = 8 + PositionSize
	ReviewSize = RankSize + 8 + 3*NameSize
	NameSize   = 8
)

// Review is what an index keeps of an open review: its place, and all that a scope asks about.
type Review struct {
	fraud.Rank
	// Amount has no sign.
	Amount float64
	Names  Names
}

// Names are digests of an account, a merchant and a rule, or 0 for none.
type Names [3]uint64

// NamesOf digests the three.
func NamesOf(account, merchant, rule string) (names Names) {
	for i, name := range [...]string{account, merchant, rule} {
		if name != "" {
			names[i] = xxhash.Sum64String(name) | 1
		}
	}
	return names
}

// ReviewOf takes a record that is an open review.
func ReviewOf(r *fraud.Record) Review {
	return Review{r.Rank(), math.Abs(r.Amount), NamesOf(r.Account, r.Merchant, r.Outcome.Rule)}
}

// AppendRank relies on a loss having no sign, so that its bits sort as it does.
func AppendRank(to []byte, r fraud.Rank) []byte {
	return AppendPosition(binary.BigEndian.AppendUint64(to, ^math.Float64bits(r.Loss)), r.Position)
}

// AppendReview appends the bytes of r.
func AppendReview(to []byte, r Review) []byte {
	to = binary.BigEndian.AppendUint64(AppendRank(to, r.Rank), math.Float64bits(r.Amount))
	for _, name := range r.Names {
		to = binary.BigEndian.AppendUint64(to, name)
	}
	return to
}

// DecodeReview reads the one that b begins with.
func DecodeReview(b []byte) (r Review, _ error) {
	if len(b) < ReviewSize {
		return r, errors.New("the index of open reviews is damaged; back up the store, and restore it into a new one")
	}
	r.Loss, r.Position = math.Float64frombits(^binary.BigEndian.Uint64(b)), Position(b[8:])
	r.Amount = math.Float64frombits(binary.BigEndian.Uint64(b[RankSize:]))
	for i := range r.Names {
		r.Names[i] = binary.BigEndian.Uint64(b[RankSize+8+i*NameSize:])
	}
	return r, nil
}
