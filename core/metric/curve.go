package metric

import "math"

// Point is a place on a chart.
type Point struct{ X, Y float64 }

// PRCurve returns precision over recall, as the steps whose area is [Ranking.PRAUC].
func (r Ranking) PRCurve() []Point {
	var curve trail
	var recall float64
	for _, c := range r.cuts() {
		if c.Recall() > recall {
			curve.add(Point{recall, c.Precision()})
			recall = c.Recall()
			curve.add(Point{recall, c.Precision()})
		}
	}
	return curve
}

// ROCCurve returns recall over the share of negatives that are flagged.
func (r Ranking) ROCCurve() []Point {
	curve := trail{{}}
	for _, c := range r.cuts() {
		curve.add(Point{c.Alarms / r.none.Cleared, c.Recall()})
	}
	return curve
}

// resolution is the least that a curve must move to be seen to.
const resolution = 1.0 / 500

// trail is a curve in the unit square that keeps its ends, and between them only the
// points that can be told apart.
type trail []Point

func (t *trail) add(p Point) {
	if n := len(*t); n >= 2 {
		if kept, last := (*t)[n-2], (*t)[n-1]; near(kept, last) && near(last, p) {
			*t = (*t)[:n-1]
		}
	}
	*t = append(*t, p)
}

func near(a, b Point) bool { return math.Abs(a.X-b.X) < resolution && math.Abs(a.Y-b.Y) < resolution }

// Thin returns at most limit of the items, evenly spaced from the first to the last.
// The limit is at least 2.
func Thin[T any](items []T, limit int) []T {
	if len(items) <= limit {
		return items
	}
	kept := make([]T, limit)
	for i := range kept {
		kept[i] = items[i*(len(items)-1)/(limit-1)]
	}
	return kept
}
