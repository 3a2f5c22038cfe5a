package fraud

import "fmt"

// Scores holds one probability for each class of each row, in row order.
type Scores struct {
	P       []float32
	Classes int
}

// NewScores returns room for the probabilities of n rows.
func NewScores(n, classes int) Scores {
	return Scores{P: make([]float32, n*classes), Classes: classes}
}

// Len counts the rows.
func (s Scores) Len() int { return len(s.P) / s.Classes }

// Row returns the probabilities of row i, without copying them.
func (s Scores) Row(i int) []float32 { return s.P[i*s.Classes : (i+1)*s.Classes] }

// Slice returns rows from up to to, without copying them.
func (s Scores) Slice(from, to int) Scores {
	s.P = s.P[from*s.Classes : to*s.Classes]
	return s
}

// Pick copies the rows with the given indices, in that order.
func (s Scores) Pick(indices []int) Scores {
	picked := NewScores(len(indices), s.Classes)
	for to, from := range indices {
		copy(picked.Row(to), s.Row(from))
	}
	return picked
}

// Fraud returns the probability of the last class for row i.
func (s Scores) Fraud(i int) float32 { return s.P[(i+1)*s.Classes-1] }

// SetFraud says that row i is fraudulent with probability p and else legitimate.
func (s Scores) SetFraud(i int, p float32) {
	row := s.Row(i)
	clear(row)
	row[0], row[len(row)-1] = 1-p, p
}

// sumTolerance leaves room for float32 rounding over many classes.
const sumTolerance = 1e-3

// Check returns an error unless every row is a probability distribution.
func (s Scores) Check() error {
	for i := range s.Len() {
		var sum float32
		for _, p := range s.Row(i) {
			if !(p >= 0 && p <= 1) { // also true of NaN
				return fmt.Errorf("row %d: %v is not a probability", i+1, p)
			}
			sum += p
		}
		if sum < 1-sumTolerance || sum > 1+sumTolerance {
			return fmt.Errorf("row %d: the probabilities add up to %v, not 1", i+1, sum)
		}
	}
	return nil
}
