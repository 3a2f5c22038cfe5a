package metric

import (
	"math"
	"slices"
)

const histogramBins = 40

// Histogram is how several groups of values spread over the same bins of equal width.
type Histogram struct {
	Low, High float64
	// Shares has, for each group, the share of its values in each bin. Those beyond
	// an end count in the bin at that end.
	Shares [][]float64
}

// NewHistogram bins groups of finite values. The bins span all of landmarks, and each
// group but for the share tail of it at either end. It reorders the groups if tail is
// not 0.
func NewHistogram(groups [][]float32, tail float64, landmarks ...float32) Histogram {
	span := slices.Clone(landmarks)
	for _, group := range groups {
		if cut := int(tail * float64(len(group))); cut > 0 {
			slices.Sort(group)
			span = append(span, group[cut], group[len(group)-1-cut])
		} else if len(group) > 0 {
			span = append(span, slices.Min(group), slices.Max(group))
		}
	}
	var h Histogram
	if len(span) > 0 {
		h.Low, h.High = float64(slices.Min(span)), float64(slices.Max(span))
	}
	// The ends lie mid-bin, so that a landmark there is not lost in the frame.
	margin := (h.High - h.Low) / (histogramBins - 1) / 2
	if margin == 0 {
		margin = max(math.Abs(h.Low)/2, 0.5)
	}
	h.Low, h.High = h.Low-margin, h.High+margin
	for _, group := range groups {
		shares := make([]float64, histogramBins)
		for _, x := range group {
			bin := (float64(x) - h.Low) / (h.High - h.Low) * histogramBins
			shares[int(min(max(bin, 0), histogramBins-1))] += 1 / float64(len(group))
		}
		h.Shares = append(h.Shares, shares)
	}
	return h
}

// Contrast is how little the two most different groups overlap, from 0 to 1: the
// widest gap between their distribution functions.
func (h Histogram) Contrast() (widest float64) {
	below := make([]float64, len(h.Shares))
	for bin := range histogramBins {
		for group, shares := range h.Shares {
			below[group] += shares[bin]
		}
		widest = max(widest, slices.Max(below)-slices.Min(below))
	}
	return widest
}
