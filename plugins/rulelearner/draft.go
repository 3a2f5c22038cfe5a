package rulelearner

import (
	"cmp"
	"math"
	"slices"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/plugins/internal/nn"
)

// draft is the conditions that a soft rule leans on, the strongest first.
type draft []fraud.Condition

// mostDrafted bounds the search for a crisp rule.
const mostDrafted = 8

// drafts reads the confident rules. A rule's cuts on one input in one direction become
// one, at their weighted mean. Its strength is how much of the rule it silences when unmet.
func (s *softRules) drafts(logic Logic, scaler nn.Scaler) []draft {
	type weighted struct {
		fraud.Condition
		weight float32
	}
	s.refresh()
	var drafts []draft
	for r, sure := range s.sure.Row(0) {
		var strong []weighted
		for j, scale := range scaler.Scale.Row(0) {
			if scale == 0 { // a constant
				continue
			}
			for _, above := range []bool{true, false} {
				var weight, moment float32
				for _, b := range s.bands {
					if m := b.m.Row(j)[r]; b.above == above {
						weight, moment = weight+m, moment+m*b.cut.Row(0)[j]
					}
				}
				if strength := 1 - math.Exp(-float64(weight)/s.temperature); strength > logic.MinStrength {
					strong = append(strong, weighted{fraud.Condition{Column: j, Above: above, Cut: scaler.Raw(j, moment/weight)}, weight})
				}
			}
		}
		if float64(sure) < logic.MinConfidence || len(strong) == 0 {
			continue
		}
		slices.SortStableFunc(strong, func(a, b weighted) int { return cmp.Compare(b.weight, a.weight) })
		var d draft
		for _, c := range strong[:min(len(strong), mostDrafted)] {
			d = append(d, c.Condition)
		}
		drafts = append(drafts, d)
	}
	return drafts
}

// rawCuts returns each input's cuts in its own units, rising.
func (s *softRules) rawCuts(scaler nn.Scaler) [][]float32 {
	cuts := make([][]float32, s.cuts.Value.Cols())
	for j := range cuts {
		for k := range s.cuts.Value.Rows() {
			cuts[j] = append(cuts[j], scaler.Raw(j, s.cuts.Value.Row(k)[j]))
		}
		slices.Sort(cuts[j])
	}
	return cuts
}
