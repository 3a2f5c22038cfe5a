package metric_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/metric"
)

func TestCurvesEncloseTheirFigures(t *testing.T) {
	area := func(curve []metric.Point) (sum float64) {
		for i, p := range curve[1:] {
			sum += (p.X - curve[i].X) * (p.Y + curve[i].Y) / 2
		}
		return sum
	}
	rng := rand.New(rand.NewPCG(1, 1))
	for _, n := range []int{20, 500, 100_000} {
		for _, grain := range []float64{1, 1e6} { // a coarse one ties scores
			outcomes := make([]metric.Outcome, n)
			for i := range outcomes {
				o, score := metric.Outcome{Weight: 12}, rng.NormFloat64()
				if i%5 == 0 {
					o, score = metric.Outcome{Positive: true, Weight: 1}, score+2
				}
				o.Score = float32(math.Round(score * grain))
				outcomes[i] = o
			}
			r := metric.Rank(outcomes)
			pr, roc := r.PRCurve(), r.ROCCurve()
			if math.Abs(area(pr)-r.PRAUC()) > 1e-3 || math.Abs(area(roc)-r.ROCAUC()) > 1e-3 {
				t.Errorf("%d rows: the curves enclose %v and %v, not %v and %v", n, area(pr), area(roc), r.PRAUC(), r.ROCAUC())
			}
			if len(pr) > 1500 || len(roc) > 1500 || pr[len(pr)-1].X != 1 || roc[len(roc)-1] != (metric.Point{X: 1, Y: 1}) {
				t.Errorf("%d rows: got %d points to %v, and %d to %v", n, len(pr), pr[len(pr)-1], len(roc), roc[len(roc)-1])
			}
		}
	}
}

func TestThinKeepsBothEnds(t *testing.T) {
	if got := metric.Thin([]int{0, 1, 2, 3, 4, 5, 6}, 3); !slices.Equal(got, []int{0, 3, 6}) {
		t.Errorf("got %v", got)
	}
}

func TestAHistogramSpansLandmarksButNotOutliers(t *testing.T) {
	low := append(slices.Repeat([]float32{0}, 99), -math.MaxFloat32)
	h := metric.NewHistogram([][]float32{low, {0, 20, 20, 20}, nil}, metric.Bulk, 39)
	want := metric.Histogram{Low: -0.5, High: 39.5, Shares: [][]float64{make([]float64, 40), make([]float64, 40), make([]float64, 40)}}
	want.Shares[0][0], want.Shares[1][0], want.Shares[1][20] = 1, 0.25, 0.75
	if diff := cmp.Diff(want, h, cmpopts.EquateApprox(0, 1e-9)); diff != "" {
		t.Error(diff)
	}
	if h.Shares = h.Shares[:2]; math.Abs(h.Contrast()-0.75) > 1e-9 {
		t.Errorf("got a contrast of %v", h.Contrast())
	}
	if h := metric.NewHistogram([][]float32{{3, 3}}, metric.Extent); h.Low >= 3 || h.High <= 3 || slices.Max(h.Shares[0]) != 1 {
		t.Errorf("a constant gave %v", h)
	}
}

func TestBulkLeavesOutALongTail(t *testing.T) {
	if low, high := metric.Bulk([]float32{900, 1, 2, 2, 2, 3, 3, 4}); low != 1 || high != 9 {
		t.Errorf("got %v to %v", low, high)
	}
}

func TestAPlaneFollowsTheRowsThatItWasFittedTo(t *testing.T) {
	// The first two columns are one in other units, and the third has nothing to do with them.
	plane := metric.FitPlane(fraud.Rows{N: 4, Width: 3, Numbers: []float32{-1, 0, -1, -1, 0, 1, 1, 200, -1, 1, 200, 1}})
	p := plane.Project(fraud.Rows{N: 1, Width: 3, Numbers: []float32{3, 400, 5}})[0]
	got := []float64{plane.Explained[0], plane.Explained[1], math.Abs(p.X), math.Abs(p.Y)}
	if diff := cmp.Diff([]float64{2.0 / 3, 1.0 / 3, 3 * math.Sqrt2, 5}, got, cmpopts.EquateApprox(0, 1e-6)); diff != "" {
		t.Error(diff)
	}
	line := fraud.Rows{N: 2, Width: 1, Numbers: []float32{1, 3}}
	if p := metric.FitPlane(line).Project(line)[0]; math.Abs(p.X) != 1 || p.Y != 0 {
		t.Errorf("one column gave %v", p)
	}
}
