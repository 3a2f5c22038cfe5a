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
	frauds float64
	sorted map[int][]entry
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

	e := &evidence{sorted: map[int][]entry{}}
	var kept []int
	for i, label := range labels {
		chance := min(enough/2*(1/float64(len(labels))+suspicion(i)/suspicions), 1)
		if random.Float64() >= chance {
			continue
		}
		weight, truth := 1/chance, 0.0
		switch label {
		case 0:
			weight *= job.LegitWeight
		case last:
			truth = 1
			e.frauds++
		}
		truth += 0 * (float64(network.Fraud(i)) - truth)
		s := stake{weight * truth, weight * (1 - truth)}
		kept, e.stakes, e.total = append(kept, i), append(e.stakes, s), e.total.plus(s)
	}
	e.rows = job.Train.Rows.Pick(kept)
	return e
}

// column returns the values of a column that are not missing, rising.
func (e *evidence) column(j int) []entry {
	if e.sorted[j] == nil {
		entries := make([]entry, 0, e.rows.N)
		for i := range e.rows.N {
			if value := e.rows.At(i, j); !fraud.IsMissing(value) {
				entries = append(entries, entry{value, int32(i)})
			}
		}
		slices.SortFunc(entries, func(a, b entry) int { return cmp.Compare(a.value, b.value) })
		e.sorted[j] = entries
	}
	return e.sorted[j]
}

// between returns a cut of few digits near the middle of two values of a column. It is
// none of the column's values, so it does not matter how precisely they are compared. If
// no float32 lies between the two, it is the one of them that the condition leaves out.
func (e *evidence) between(c fraud.Condition, low, high float32) float32 {
	middle, reach := (float64(low)+float64(high))/2, (float64(high)-float64(low))/4
	for digits, tries := -math.Ceil(math.Log10(max(math.Abs(middle), reach))), 0; tries < 10; digits, tries = digits+1, tries+1 {
		scale := math.Pow(10, digits)
		cut := float32(math.Round(middle*scale)/scale) + 0 // never −0
		_, taken := slices.BinarySearchFunc(e.column(c.Column), cut, func(e entry, cut float32) int { return cmp.Compare(e.value, cut) })
		if math.Abs(float64(cut)-middle) <= reach && !taken {
			return cut
		}
	}
	if c.Above {
		return low
	}
	return high
}
