package classifier

import "github.com/fraudd/fraudd/core/fraud"

// sample is some of a job's examples, in an order of its own.
type sample struct {
	of    fraud.Examples
	order []int32
}

func whole(examples fraud.Examples) sample {
	order := make([]int32, examples.Rows.N)
	for i := range order {
		order[i] = int32(i)
	}
	return sample{examples, order}
}

func (s sample) len() int { return len(s.order) }

func (s sample) slice(from, to int) sample { return sample{s.of, s.order[from:to]} }

func (s sample) swap(i, j int) { s.order[i], s.order[j] = s.order[j], s.order[i] }

// count returns the size of each class.
func (s sample) count(classes int) []int {
	sizes := make([]int, classes)
	for _, row := range s.order {
		sizes[s.of.Labels[row]]++
	}
	return sizes
}

// holdOut sets aside every fifth row of each class, from its second on.
func (s sample) holdOut(classes int) (most, rest sample) {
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

// gather copies the rows and labels into the given memory, and returns what it filled.
func (s sample) gather(raw []float32, labels []int32) ([]float32, []int32) {
	numbers, width := s.of.Rows.Numbers, s.of.Rows.Width
	for i, row := range s.order {
		copy(raw[i*width:], numbers[int(row)*width:][:width])
		labels[i] = s.of.Labels[row]
	}
	return raw[:s.len()*width], labels[:s.len()]
}
