package metric

import (
	"math/rand/v2"
	"slices"
	"sync"
)

// Interval is a range that holds a figure with 95% confidence.
type Interval struct {
	Low  float64 `json:"low"`
	High float64 `json:"high"`
}

// Resampling makes as many draws as fit a budget of rows visited, within bounds.
// Many rows give a narrow interval, whose ends need fewer draws to settle.
const (
	fewestDraws = 200
	mostDraws   = 2000
	drawBudget  = 40_000_000
	// drawLanes is fixed, so that the result does not depend on the cores at hand.
	drawLanes = 4
)

// Holds reports whether x lies in the interval.
func (i Interval) Holds(x float64) bool { return i.Low <= x && x <= i.High }

// PRAUCInterval bootstraps [Ranking.PRAUC], drawing whole groups with replacement.
// The same ranking always gives the same interval.
func (r Ranking) PRAUCInterval() Interval {
	return bootstrap(func(drawn []Ranking) float64 { return drawn[0].PRAUC() }, r)
}

// LeadInterval bootstraps how far the PR-AUC lies above that of another ranking of the same rows.
// Both get the same draws, so the luck that they share cancels out.
func (r Ranking) LeadInterval(other Ranking) Interval {
	return bootstrap(func(drawn []Ranking) float64 { return drawn[0].PRAUC() - drawn[1].PRAUC() }, r, other)
}

func bootstrap(figure func(drawn []Ranking) float64, rankings ...Ranking) Interval {
	draws := min(max(drawBudget/len(rankings)/len(rankings[0].outcomes), fewestDraws), mostDraws) / drawLanes
	figures := make([]float64, draws*drawLanes)
	var lanes sync.WaitGroup
	for lane := range drawLanes {
		lanes.Go(func() {
			resample(figures[lane*draws:][:draws], figure, rankings, rand.New(rand.NewPCG(0, uint64(lane))))
		})
	}
	lanes.Wait()
	slices.Sort(figures)
	tail := len(figures) / 40
	return Interval{Low: figures[tail], High: figures[len(figures)-1-tail]}
}

// resample fills figures with that of one draw each.
func resample(figures []float64, figure func([]Ranking) float64, rankings []Ranking, rng *rand.Rand) {
	drawn, dense := make([]Ranking, len(rankings)), make(map[int]int)
	for k, r := range rankings {
		drawn[k].outcomes = slices.Clone(r.outcomes)
		for i, o := range r.outcomes {
			if _, seen := dense[o.Group]; !seen {
				dense[o.Group] = len(dense)
			}
			drawn[k].outcomes[i].Group = dense[o.Group]
		}
	}
	times := make([]int32, len(dense))
	for draw := 0; draw < len(figures); {
		clear(times)
		for range times {
			times[rng.IntN(len(times))]++
		}
		for k, r := range rankings {
			drawn[k].reweigh(r, times)
		}
		if drawn[0].none.Missed > 0 { // a draw with no positive has no PR-AUC
			figures[draw] = figure(drawn)
			draw++
		}
	}
}

// reweigh counts each outcome of the original as many times as its group was drawn.
func (r *Ranking) reweigh(original Ranking, times []int32) {
	var none Confusion
	for i := range r.outcomes {
		o := &r.outcomes[i]
		o.Weight = original.outcomes[i].Weight * float64(times[o.Group])
		none.Add(false, o.Positive, o.Weight)
	}
	r.none = none
}
