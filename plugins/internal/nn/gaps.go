package nn

import (
	"math"

	"github.com/fraudd/fraudd/core/fraud"
)

// ShowTellingGaps looks for columns that are missing more often in some classes
// than in others. There it moves a missing value from the median to below all the
// usual values, where a network can recognise it.
func (s Scaler) ShowTellingGaps(examples fraud.Examples, classes int) {
	const outside = -2
	sizes := make([]float64, classes)
	gaps := make([]float64, examples.Rows.Width*classes) // by column, then by class
	for i, label := range examples.Labels {
		sizes[label]++
		for j, x := range examples.Rows.Row(i) {
			if fraud.IsMissing(x) {
				gaps[j*classes+int(label)]++
			}
		}
	}
	for j := range examples.Rows.Width {
		// Chance passes this bound in about one column of a thousand.
		if gStatistic(gaps[j*classes:][:classes], sizes) > float64(7+2*classes) {
			s.Missing.Row(0)[j] = outside
		}
	}
}

// gStatistic measures how far the groups' rates of hits are from being the same. If
// they are, it follows χ² with one degree of freedom fewer than there are groups.
func gStatistic(hits, sizes []float64) float64 {
	var apart, allHits, all float64
	for i, size := range sizes {
		apart += logLikelihood(hits[i], size)
		allHits, all = allHits+hits[i], all+size
	}
	return 2 * (apart - logLikelihood(allHits, all))
}

// logLikelihood is that of the hits among n trials, at their own rate.
func logLikelihood(hits, n float64) float64 {
	if hits == 0 || hits == n {
		return 0
	}
	return hits*math.Log(hits/n) + (n-hits)*math.Log(1-hits/n)
}
