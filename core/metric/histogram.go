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

// Extent returns the least and the greatest of some values.
func Extent(values []float32) (low, high float32) { return slices.Min(values), slices.Max(values) }

// Bulk is [Extent] without outliers: the outermost 1% at each end, and whatever lies
// over six times the interquartile range beyond a quartile. It sorts the values.
func Bulk(values []float32) (low, high float32) {
	slices.Sort(values)
	n := len(values)
	low, high = values[n/100], values[n-1-n/100]
	if q1, q3 := values[n/4], values[n-1-n/4]; q1 < q3 {
		return max(low, q1-6*(q3-q1)), min(high, q3+6*(q3-q1))
	}
	return low, high
}

// NewHistogram bins groups of finite values. The bins span the landmarks, and what
// reach gives for each group that is not empty.
func NewHistogram(groups [][]float32, reach func([]float32) (low, high float32), landmarks ...float32) Histogram {
	span := slices.Clone(landmarks)
	for _, group := range groups {
		if len(group) > 0 {
			low, high := reach(group)
			span = append(span, low, high)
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
