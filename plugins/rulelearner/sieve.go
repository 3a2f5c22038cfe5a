package rulelearner

import "math/rand/v2"

// sieve draws the rows of a batch that its gradient is taken from. Where fraud is rare,
// nearly every row is plainly legitimate and has next to no gradient.
//
// A row with the error e is kept with the chance q = e/t, and then counts 1/q times, so
// a sum over the sample is unbiased. That adds at most t·Σe to the variance Σe² that the
// batch has anyway, which t = slack·Σe²/Σe makes a small share.
type sieve struct {
	// These are Σ1, Σe and Σe² over the recent batches.
	rows, sum, squares float64
	picks              []pick
}

// pick is a row of a batch, and how many rows it stands for.
type pick struct {
	row    int
	weight float32
}

// draw takes the error of each row. What it returns holds until the next draw.
func (s *sieve) draw(errors []float32, random *rand.Rand) []pick {
	const slack, memory = 0.25, 0.98

	s.sum, s.squares = memory*s.sum, memory*s.squares
	s.rows = memory*s.rows + float64(len(errors))
	for _, e := range errors {
		s.sum += float64(e)
		s.squares += float64(e * e)
	}
	perError := float32(s.sum / (slack*s.squares + 1e-30))
	// Easy rows still make up the moments of batch normalisation, so none has less chance
	// than this. Where many rows are hard, that is all of them.
	least := max(1.0/32, 32/float32(len(errors)), 2*float32(s.sum/s.rows)*perError)

	// The rows are shuffled, so one draw serves them all: a row is kept when the
	// running sum of the chances passes a whole number.
	s.picks = s.picks[:0]
	due := random.Float32()
	for i, e := range errors {
		if chance := max(e*perError, least); !(chance < 1) { // also true of NaN
			s.picks = append(s.picks, pick{i, 1})
		} else if due += chance; due >= 1 {
			due--
			s.picks = append(s.picks, pick{i, 1 / chance})
		}
	}
	return s.picks
}

// all keeps each of n rows.
func (s *sieve) all(n int) []pick {
	s.picks = s.picks[:0]
	for i := range n {
		s.picks = append(s.picks, pick{i, 1})
	}
	return s.picks
}
