package metric

import (
	"math"
	"slices"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/synth"
)

// Likeness is how well made-up rows pass for real ones.
type Likeness struct {
	// Shape is 1 − the mean over the columns of the Kolmogorov-Smirnov statistic
	// against the training rows. 1 is best.
	Shape float64
	// Correlation is 1 − the mean over the pairs of columns of |Δr|/2 against the
	// training rows, where r is Pearson's. 1 is best.
	Correlation float64
	// Detection is the ROC-AUC of a random forest that tells made from held-out rows.
	// 0.5 is best.
	Detection float64
	// Novelty is the made rows' median distance to the nearest training row, in
	// standard deviations, over the same for held-out rows. 1 is best and 0 is copying.
	// It is NaN if most held-out rows are copies themselves.
	Novelty float64
}

// MeasureLikeness judges rows that were made from train. There must be at least as
// many of them as there are held-out rows, and at least five of those.
func MeasureLikeness(made, train, heldOut fraud.Rows) Likeness {
	return Likeness{
		Shape:       shape(made, train),
		Correlation: correlation(made, train),
		Detection:   detection(made, heldOut),
		Novelty:     novelty(made, train, heldOut),
	}
}

func shape(made, train fraud.Rows) float64 {
	var sum float64
	for j := range train.Width {
		sum += kolmogorovSmirnov(made.SortedColumn(j), train.SortedColumn(j))
	}
	return 1 - sum/float64(train.Width)
}

// kolmogorovSmirnov is the widest gap between the distribution functions of two
// sorted samples.
func kolmogorovSmirnov(a, b []float32) (widest float64) {
	for i, j := 0, 0; i < len(a) && j < len(b); {
		x := min(a[i], b[j])
		for i < len(a) && a[i] == x {
			i++
		}
		for j < len(b) && b[j] == x {
			j++
		}
		widest = max(widest, math.Abs(float64(i)/float64(len(a))-float64(j)/float64(len(b))))
	}
	return widest
}

func correlation(made, train fraud.Rows) float64 {
	a, b := pearson(made), pearson(train)
	var sum float64
	for pair := range a {
		sum += math.Abs(a[pair]-b[pair]) / 2
	}
	return 1 - share(sum, float64(len(a)))
}

// pearson returns r for each pair of columns. It is 0 where one is constant.
func pearson(rows fraud.Rows) []float64 {
	z := synth.MomentsOf(rows).Standardise(rows)
	r := make([]float64, z.Width*(z.Width-1)/2)
	for i := range z.N {
		row, pair := z.Row(i), 0
		for j, x := range row {
			for _, y := range row[:j] {
				r[pair] += float64(x) * float64(y) / float64(z.N)
				pair++
			}
		}
	}
	return r
}

func novelty(made, train, heldOut fraud.Rows) float64 {
	units := synth.MomentsOf(train)
	train = units.Standardise(train)
	usual := medianDistance(units.Standardise(heldOut), train)
	if usual == 0 {
		return math.NaN()
	}
	return medianDistance(units.Standardise(made), train) / usual
}

// medianDistance is from each of rows to the nearest of others.
func medianDistance(rows, others fraud.Rows) float64 {
	distances := make([]float64, rows.N)
	for i := range distances {
		nearest := math.Inf(1)
		for k := range others.N {
			nearest = min(nearest, synth.SquaredDistance(rows.Row(i), others.Row(k)))
		}
		distances[i] = math.Sqrt(nearest)
	}
	slices.Sort(distances)
	return (distances[(rows.N-1)/2] + distances[rows.N/2]) / 2
}
