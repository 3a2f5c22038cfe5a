package classifier

import (
	"math"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/plugins/internal/nn"
)

// Sample is some of a job's examples, in an order of its own.
type Sample struct {
	of    fraud.Examples
	order []int32
}

// Whole returns all of the examples.
func Whole(examples fraud.Examples) Sample {
	order := make([]int32, examples.Rows.N)
	for i := range order {
		order[i] = int32(i)
	}
	return Sample{examples, order}
}

// Len counts the rows.
func (s Sample) Len() int { return len(s.order) }

// Slice returns rows from up to to.
func (s Sample) Slice(from, to int) Sample { return Sample{s.of, s.order[from:to]} }

func (s Sample) swap(i, j int) { s.order[i], s.order[j] = s.order[j], s.order[i] }

// Count returns the size of each class.
func (s Sample) Count(classes int) []int {
	sizes := make([]int, classes)
	for _, row := range s.order {
		sizes[s.of.Labels[row]]++
	}
	return sizes
}

// StartFromShares sets the last layer's bias to the logarithm of each class's share,
// which saves the steps that learn how rare fraud is.
func (s Sample) StartFromShares(layers []*nn.Dense) {
	bias := layers[len(layers)-1].B.Value.Row(0)
	for class, size := range s.Count(len(bias)) {
		bias[class] = float32(math.Log(float64(size) / float64(s.Len())))
	}
}

// holdOut sets aside every fifth row of each class, from its second on.
func (s Sample) holdOut(classes int) (most, rest Sample) {
	most.of, rest.of = s.of, s.of
	seen := make([]int, classes)
	for _, row := range s.order {
		class := s.of.Labels[row]
		if seen[class]++; seen[class]%5 == 2 {
			rest.order = append(rest.order, row)
		} else {
			most.order = append(most.order, row)
		}
	}
	return most, rest
}

// Gather copies the rows and labels into the given memory, and returns what it filled.
func (s Sample) Gather(raw []float32, labels []int32) ([]float32, []int32) {
	numbers, width := s.of.Rows.Numbers, s.of.Rows.Width
	for i, row := range s.order {
		copy(raw[i*width:], numbers[int(row)*width:][:width])
		labels[i] = s.of.Labels[row]
	}
	return raw[:s.Len()*width], labels[:s.Len()]
}
