package training

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"sort"
	"strconv"
	"strings"
	"time"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/scoring"
)

// Shares are the fractions of training, validation and test rows.
type Shares [3]float64

// ParseShares reads percentages such as "70/15/15".
func ParseShares(s string) (Shares, error) {
	var shares Shares
	parts := strings.Split(s, "/")
	if len(parts) != len(shares) {
		return shares, errors.New("give three percentages, for training, validation and test, as in 70/15/15")
	}
	var sum float64
	for i, part := range parts {
		percent, err := strconv.ParseFloat(strings.TrimSpace(part), 64)
		if err != nil || !(percent >= 0) {
			return shares, fmt.Errorf("%q is not a percentage", part)
		}
		shares[i], sum = percent/100, sum+percent
	}
	if math.Abs(sum-100) > 0.01 {
		return shares, fmt.Errorf("the percentages add up to %.6g, not 100", sum)
	}
	if shares[0] == 0 {
		return shares, errors.New("the training share must be above 0")
	}
	return shares, nil
}

// Split assigns rows, by index, to their uses. Unlabelled rows have none.
//
// A model stores how it was split, not the rows, so the same arguments must give
// the same split in every release.
type Split struct {
	Train, Validation, Test []int
	// Gap holds the payments whose labels were not yet due when the test began.
	Gap []int
}

// split divides a table by class, and a log, which has a history, by time.
func split(labels *fraud.Labels, history *History, origin *scoring.Origin) (Split, error) {
	if history == nil {
		return splitByClass(labels, origin.Split, origin.Seed), nil
	}
	return splitByTime(history.within(origin.Log.Chosen, labels), history.Times, origin.Split, origin.Log.LabelDelay)
}

// splitByClass gives each part its share of every class, in a random order.
func splitByClass(labels *fraud.Labels, shares Shares, seed uint64) Split {
	counts := tally(labels.Of, labels.Classes)
	tests, validations := make([]int, len(counts)), make([]int, len(counts))
	for class, n := range counts {
		tests[class], validations[class] = portion(n, shares[2]), portion(n, shares[1])
	}
	var s Split
	for _, row := range rand.New(rand.NewPCG(seed, 0)).Perm(len(labels.Of)) {
		switch class := labels.Of[row]; {
		case class == fraud.Unlabelled:
		case tests[class] > 0:
			tests[class]--
			s.Test = append(s.Test, row)
		case validations[class] > 0:
			validations[class]--
			s.Validation = append(s.Validation, row)
		default:
			s.Train = append(s.Train, row)
		}
	}
	return s
}

func portion(n int, share float64) int { return int(math.Round(float64(n) * share)) }

// within returns the labelled rows of a period, oldest first.
func (h *History) within(period scoring.Period, labels *fraud.Labels) []int {
	var rows []int
	for row, t := range h.Times {
		if labels.Of[row] != fraud.Unlabelled && period.Holds(t) {
			rows = append(rows, row)
		}
	}
	slices.SortStableFunc(rows, func(a, b int) int { return h.Times[a].Compare(h.Times[b]) })
	return rows
}

// splitByTime tests on the latest of rows, which are sorted, and learns only from
// those whose labels were due by then. Rows with equal times stay together.
func splitByTime(rows []int, times []time.Time, shares Shares, delay time.Duration) (Split, error) {
	first := func(t time.Time) int {
		return sort.Search(len(rows), func(i int) bool { return !times[rows[i]].Before(t) })
	}
	test, gap := len(rows), len(rows)
	if n := portion(len(rows), shares[2]); n > 0 {
		start := times[rows[len(rows)-n]]
		test, gap = first(start), first(start.Add(-delay))
		if gap <= test/4 {
			span := times[rows[len(rows)-1]].Sub(times[rows[0]])
			return Split{}, fmt.Errorf("the log is too short to test on: its labelled rows span %s, and a gap of the label delay, %s, "+
				"before the test rows leaves only %d to learn from; use a longer log, a shorter --label-delay, or --split 85/15/0",
				days(span), days(delay), gap)
		}
	}
	validation := gap
	if n := portion(gap, shares[1]/(shares[0]+shares[1])); n > 0 {
		validation = first(times[rows[gap-n]])
	}
	return Split{Train: rows[:validation], Validation: rows[validation:gap], Gap: rows[gap:test], Test: rows[test:]}, nil
}

func days(d time.Duration) string { return fmt.Sprintf("%.3g days", d.Hours()/24) }

// learned returns the rows that shape the final model.
func (s Split) learned(refit bool) []int {
	if refit {
		return slices.Concat(s.Train, s.Validation, s.Gap, s.Test)
	}
	return slices.Concat(s.Train, s.Validation)
}

// folds deals rows into k folds, each with one unbroken run of every class. So a
// table's folds are random, as its rows are, and a log's are stretches of time.
func folds(rows []int, labels *fraud.Labels, k int) []int {
	counts, dealt := countClasses(rows, labels), make([]int, len(labels.Classes))
	fold := make([]int, len(rows))
	for i, row := range rows {
		class := labels.Of[row]
		fold[i] = dealt[class] * k / counts[class]
		dealt[class]++
	}
	return fold
}

func countClasses(rows []int, labels *fraud.Labels) []int {
	return tally(pick(labels.Of, rows), labels.Classes)
}

// tally counts the labels of each class.
func tally(labels []int32, classes fraud.Classes) []int {
	counts := make([]int, len(classes))
	for _, class := range labels {
		if class != fraud.Unlabelled {
			counts[class]++
		}
	}
	return counts
}
