package rulelearner

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/fraudd/fraudd/core/fraud"
)

// stake is what a rule gains by firing: so much fraud caught, and so many false alarms.
type stake struct{ caught, alarms float64 }

func (s stake) plus(other stake) stake {
	return stake{s.caught + other.caught, s.alarms + other.alarms}
}

// evidence is the rows that crisp rules are judged on.
type evidence struct {
	rows   fraud.Rows
	stakes []stake
	total  stake
	// frauds counts the rows that are labelled so.
	frauds      float64
	legitWeight float64
	sorted      map[fraud.Condition][]entry
}

// entry is one row's value in a column.
type entry struct {
	value float32
	row   int32
}

// newEvidence takes the job's training rows, with the network's scores of them. Of very
// many it takes a weighted sample, half of it spent on frauds and what looks like them.
func newEvidence(job fraud.Job, network fraud.Scores, random *rand.Rand) *evidence {
	const enough = 40_000
	labels, last := job.Train.Labels, int32(network.Classes-1)
	suspicion := func(i int) float64 {
		if labels[i] == last {
			return 1
		}
		return float64(network.Fraud(i))
	}
	var suspicions float64
	for i := range labels {
		suspicions += suspicion(i)
	}

	e := &evidence{legitWeight: job.LegitWeight, sorted: map[fraud.Condition][]entry{}}
	var kept []int
	for i, label := range labels {
		chance := 1.0
		if len(labels) > enough {
			chance = min(enough/2*(1/float64(len(labels))+suspicion(i)/suspicions), 1)
		}
		if random.Float64() >= chance {
			continue
		}
		s := stake{alarms: 1 / chance}
		switch label {
		case 0:
			s.alarms *= job.LegitWeight
		case last:
			s = stake{caught: 1 / chance}
			e.frauds++
		}
		kept, e.stakes, e.total = append(kept, i), append(e.stakes, s), e.total.plus(s)
	}
	e.rows = job.Train.Rows.Pick(kept)
	return e
}

// strictestFirst returns the values of a condition's column that are not missing, in the
// order in which they meet it as its cut is loosened.
func (e *evidence) strictestFirst(c fraud.Condition) []entry {
	c.Cut = 0
	if e.sorted[c] == nil {
		entries := make([]entry, 0, e.rows.N)
		for i := range e.rows.N {
			if value := e.rows.At(i, c.Column); !fraud.IsMissing(value) {
				entries = append(entries, entry{value, int32(i)})
			}
		}
		slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(a.value, b.value) })
		if c.Above {
			slices.Reverse(entries)
		}
		e.sorted[c] = entries
	}
	return e.sorted[c]
}

// between returns a cut of few digits between the last value that a condition should let
// in and the first that it should not. The cut is none of the column's values, so it does
// not matter how precisely they are compared, unless no float32 lies between the two.
func (e *evidence) between(column int, inside, outside float32) float32 {
	entries := e.strictestFirst(fraud.Condition{Column: column})
	find := func(x float32) (at int, taken bool) {
		return slices.BinarySearchFunc(entries, x, func(e entry, x float32) int { return cmp.Compare(e.value, x) })
	}
	// New frauds and new false alarms will both fall in the gap, so the cut leans away from
	// the dearer. Neighbouring values, such as a flag's, are parted in the middle.
	share := min(1/(1+e.legitWeight), 0.5)
	from, _ := find(math.Nextafter32(min(inside, outside), math.MaxFloat32))
	if to, _ := find(max(inside, outside)); from == to {
		share = 0.5
	}
	step := share * (float64(outside) - float64(inside))
	aim, reach := float64(inside)+step, 0.8*math.Abs(step)

	const mostDigits = 9
	magnitude := math.Ceil(math.Log10(max(math.Abs(aim), reach)))
	for digits := range mostDigits + 1 {
		unit := math.Pow(10, magnitude-float64(digits))
		cut := float32(math.Round(aim/unit) * unit)
		if cut == 0 {
			cut = 0 // and not −0
		}
		if _, taken := find(cut); !taken && math.Abs(float64(cut)-aim) <= reach {
			return cut
		}
	}
	// Every number of few digits was some row's value, so a narrower gap is tried.
	if narrower := float32(aim); narrower != inside && narrower != outside {
		return e.between(column, inside, narrower)
	}
	return outside
}
