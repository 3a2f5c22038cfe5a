package training

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/metric"
)

// Influence is permutation importance: how much PR-AUC a scorer loses when each row takes an
// input from another row.
type Influence struct {
	// Rows counts those of the sample, and PRAUC is theirs as they stand. That of a plain
	// classifier is the mean over its classes.
	Rows  int
	PRAUC float64
	// Drops has the largest first.
	Drops []Drop
}

// Drop is the PR-AUC that goes with one input, or with a few neighbours if there are very many.
type Drop struct {
	Inputs []string
	Lost   float64
}

// All shuffles together score shufflesPerRow times the rows that are studied, up to mostShuffled.
// Only fewestInSample can take them past that.
const (
	shufflesPerRow = 16
	mostShuffled   = 120_000
	fewestInSample = 200
	mostDrops      = 128
	mostRounds     = 4
)

func (s subject) influence(ctx context.Context) (*Influence, error) {
	inputs, rng := s.scorer.Inputs(), rand.New(rand.NewPCG(1, 2))
	if len(inputs) == 0 {
		return nil, nil
	}
	groups := slices.Collect(slices.Chunk(indices(len(inputs)), (len(inputs)+mostDrops-1)/mostDrops))
	each := max(min(shufflesPerRow*s.rows.N, mostShuffled)/len(groups), fewestInSample)
	sample, stands := s.sample(each, rng)
	rounds, rows := min(each/len(sample), mostRounds), s.rows.Pick(sample)
	result := &Influence{Rows: len(sample), PRAUC: s.merit(s.scores.Pick(sample), sample, stands)}

	// Every input has the same donors, so that its drop does not depend on its place.
	donors := make([][]int, rounds)
	for round := range donors {
		donors[round] = rng.Perm(s.rows.N)[:len(sample)]
	}
	for _, group := range groups {
		var drop Drop
		give := func(from []int) {
			for _, input := range group {
				for i, donor := range from {
					s.scorer.CopyInput(input, rows, i, s.rows, donor)
				}
			}
		}
		for _, from := range donors {
			give(from)
			scores, _, err := s.scorer.Probabilities(ctx, rows)
			if err != nil {
				return nil, err
			}
			drop.Lost += (result.PRAUC - s.merit(scores, sample, stands)) / float64(rounds)
		}
		give(sample)
		for _, input := range group {
			drop.Inputs = append(drop.Inputs, inputs[input].Name)
		}
		result.Drops = append(result.Drops, drop)
	}
	slices.SortStableFunc(result.Drops, func(a, b Drop) int { return cmp.Compare(b.Lost, a.Lost) })
	return result, nil
}

// sample draws at most n rows, and says how many each stands for. PR-AUC hangs on the frauds and on
// the good rows that score highest, so each of those may have a third of the places.
func (s scored) sample(n int, rng *rand.Rand) (rows []int, stands []float64) {
	draw := func(from []int, most int) {
		most = min(most, len(from))
		for _, k := range rng.Perm(len(from))[:most] {
			rows, stands = append(rows, from[k]), append(stands, float64(len(from))/float64(most))
		}
	}
	rest := indices(len(s.labels))
	if s.classes.AboutFraud() && n < len(rest) {
		draw(slices.DeleteFunc(slices.Clone(rest), func(i int) bool { return !s.isFraud(i) }), n/3)
		rest = slices.DeleteFunc(rest, s.isFraud)
		slices.SortFunc(rest, func(a, b int) int { return cmp.Or(cmp.Compare(s.scores.Fraud(b), s.scores.Fraud(a)), a-b) })
		top := min(n/3, len(rest))
		draw(rest[:top], top)
		rest = rest[top:]
	}
	draw(rest, n-len(rows))
	return rows, stands
}

// merit is the PR-AUC of scores for a sample: that of fraud, or the mean over the sample's classes.
func (s scored) merit(scores fraud.Scores, sample []int, stands []float64) float64 {
	var sum, classes float64
	for class := range s.classes {
		if s.classes.AboutFraud() && class < len(s.classes)-1 {
			continue
		}
		outcomes := make([]metric.Outcome, len(sample))
		for i, row := range sample {
			outcomes[i] = metric.Outcome{Score: scores.Row(i)[class], Positive: int(s.labels[row]) == class, Weight: s.weight(row) * stands[i]}
		}
		if slices.ContainsFunc(outcomes, func(o metric.Outcome) bool { return o.Positive }) {
			sum, classes = sum+metric.Rank(outcomes).PRAUC(), classes+1
		}
	}
	return sum / classes
}
