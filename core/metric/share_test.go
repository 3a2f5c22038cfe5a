package metric_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/fraudd/fraudd/core/metric"
)

func TestWilsonsInterval(t *testing.T) {
	// With z² = 3.8415, none in n reaches z²/(n+z²), and a half reaches z/(2√(n+z²)) each way.
	for _, c := range []struct{ share, n, low, high float64 }{{0, 10, 0, 0.27753}, {1, 10, 0.72247, 1}, {0.5, 100, 0.40383, 0.59617}} {
		got := metric.Wilson(c.share, c.n)
		near(t, "low", got.Low, c.low, 1e-5)
		near(t, "high", got.High, c.high, 1e-5)
	}
}

func TestRowsOfOneGroupTellLess(t *testing.T) {
	var c metric.Clumps
	near(t, "the size with no rows", c.Size(), 1, 0)
	for _, group := range []int{7, 7, 8, 7} {
		c.Add(group, 1)
	}
	near(t, "independent", c.Independent(), 16.0/10, 1e-12)
	near(t, "size", c.Size(), 10.0/4, 1e-12)

	var gains metric.Clumps
	for group := range 6 {
		if gains.Leans() {
			t.Errorf("%d groups that agree lean", group)
		}
		gains.Add(group, -3)
	}
	if !gains.Leans() {
		t.Error("six groups that agree do not lean")
	}
	if gains.Add(6, 3); gains.Leans() {
		t.Error("six groups against one lean")
	}
}

func TestALeadIsMeasuredOnTheSameDraws(t *testing.T) {
	better := draw(rand.New(rand.NewPCG(1, 1)), 2000, 2, -3)
	worse := slices.Clone(better)
	for i := range better {
		if better[i].Group, worse[i].Group = i, i; i%25 == 0 {
			worse[i].Score = -100
		}
	}
	a, b := metric.Rank(better), metric.Rank(worse)
	if got := a.LeadInterval(a); got != (metric.Interval{}) {
		t.Errorf("a ranking leads itself by %v", got)
	}
	if a.PRAUCInterval().Low > b.PRAUCInterval().High {
		t.Fatal("the two are told apart without pairing")
	}
	if got := a.LeadInterval(b); got.Low <= 0 || !got.Holds(a.PRAUC()-b.PRAUC()) {
		t.Errorf("got %v for a lead of %v", got, a.PRAUC()-b.PRAUC())
	}
}

func TestATallyStaysFinite(t *testing.T) {
	tally := metric.NewTally()
	tally.Add(math.MaxFloat64, "eur")
	tally.Add(-math.MaxFloat64, "EUR")
	near(t, "the money", tally.Money["EUR"], 2*math.MaxFloat32, 0)
}
