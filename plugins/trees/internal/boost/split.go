package boost

// leastHessian keeps a split from parting rows of which the model is already sure.
const leastHessian = 0.25

// split sends a bin of one of the chosen columns to the right, with all above it.
type split struct {
	column, bin int
	// missing is 1 if missing numbers go right too.
	missing uint8
	left    moments
	gain    float64
}

// bestSplit returns the one that lowers the loss the most among those that it tries, or
// one with no gain. In each column it tries evenly spaced cuts from a random start. So
// trees do not all cut right beside the same few frauds, and their sum is smooth.
func (g *grower) bestSplit(b branch) (best split) {
	l2, least := g.L2/g.hessianUnit, max(leastHessian/g.hessianUnit, 1)
	worth := func(m moments) float64 { return m.gradient() * m.gradient() / (m.hessian() + l2) }
	unsplit := worth(b.total)
	try := func(column, bin int, missing uint8, left moments) {
		right := b.total - left
		if left.hessian() < least || right.hessian() < least {
			return
		}
		if gain := worth(left) + worth(right) - unsplit; gain > best.gain {
			best = split{column, bin, missing, left, gain}
		}
	}
	for j, c := range g.chosen {
		h := &b.histograms[j]
		gaps := h[0]
		if gaps != 0 {
			try(j, 1, 0, gaps)
		}
		low, high := h.occupied(len(c.floors))
		if low >= high {
			continue
		}
		stride := (high - low + g.Cuts - 1) / g.Cuts
		var below moments
		for from, bin := low, low+1+g.random.IntN(stride); bin <= high; from, bin = bin, bin+stride {
			for _, m := range h[from:bin] {
				below += m
			}
			if gaps == 0 {
				// With none to learn from, a missing number goes the way of the median.
				try(j, bin, oneIf(c.median >= bin), below)
				continue
			}
			try(j, bin, 0, below+gaps)
			try(j, bin, 1, below)
		}
	}
	return best
}

// occupied returns the first and last of the bins from 1 to last that hold anything.
func (h *histogram) occupied(last int) (low, high int) {
	low, high = 1, last
	for low < high && h[low] == 0 {
		low++
	}
	for low < high && h[high] == 0 {
		high--
	}
	return low, high
}
