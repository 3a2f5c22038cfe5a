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

// PRAUCInterval bootstraps [Ranking.PRAUC], drawing whole groups with replacement.
// The same ranking always gives the same interval.
func (r Ranking) PRAUCInterval() Interval {
	draws := min(max(drawBudget/len(r.outcomes), fewestDraws), mostDraws) / drawLanes
	areas := make([]float64, draws*drawLanes)
	var lanes sync.WaitGroup
	for lane := range drawLanes {
		lanes.Go(func() { r.resample(areas[lane*draws:][:draws], rand.New(rand.NewPCG(0, uint64(lane)))) })
	}
	lanes.Wait()
	slices.Sort(areas)
	tail := len(areas) / 40
	return Interval{Low: areas[tail], High: areas[len(areas)-1-tail]}
}

// resample fills areas with the PR-AUC of one draw each.
func (r Ranking) resample(areas []float64, rng *rand.Rand) {
	sample := Ranking{outcomes: slices.Clone(r.outcomes)}
	dense := make(map[int]int)
	for i, o := range sample.outcomes {
		if _, seen := dense[o.Group]; !seen {
			dense[o.Group] = len(dense)
		}
		sample.outcomes[i].Group = dense[o.Group]
	}
	times := make([]int32, len(dense))
	for draw := 0; draw < len(areas); {
		clear(times)
		for range times {
			times[rng.IntN(len(times))]++
		}
		sample.none = Confusion{}
		for i := range sample.outcomes {
			o := &sample.outcomes[i]
			o.Weight = r.outcomes[i].Weight * float64(times[o.Group])
			sample.none.Add(false, o.Positive, o.Weight)
		}
		if sample.none.Missed > 0 { // a draw with no positive has no PR-AUC
			areas[draw] = sample.PRAUC()
			draw++
		}
	}
}
