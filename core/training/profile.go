package training

import (
	"cmp"
	"slices"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/metric"
)

const (
	// profiledRows is how many training rows of each class a profile is drawn from.
	profiledRows = 4000
	mostCuts     = 64
)

// Profile is how one of the layout's numbers spreads in each class, and where a model cuts it.
type Profile struct {
	Column string
	// Values has a group for each class, and leaves out missing values.
	Values metric.Histogram
	// Learned are the trainer's latest cuts, and Ruled those that its rules compare with.
	Learned, Ruled []float32
}

// Profiles returns the columns that a model cuts: first those in its rules, and within
// that the ones in which the classes differ most.
func (p *Plan) Profiles(o *Outcome) []Profile {
	layout := p.Schema.Layout()
	if o.chain != nil {
		return nil // its numbers are not the data's
	}
	learned, ruled := make([][]float32, len(layout.Numbers)), make([][]float32, len(layout.Numbers))
	for _, step := range o.History {
		if len(step.Cuts) == len(learned) {
			learned = step.Cuts
		}
	}
	if set := o.Model.Rules.Set(layout); set != nil {
		for _, rule := range set.Rules {
			for _, c := range rule.When {
				ruled[c.Column] = append(ruled[c.Column], c.Cut)
			}
		}
	}

	var inRules, others []Profile
	sample := p.sampleByClass()
	for j, column := range layout.Numbers {
		if len(learned[j])+len(ruled[j]) == 0 {
			continue
		}
		profile := Profile{Column: column, Values: metric.NewHistogram(p.valuesOf(j, sample), metric.Bulk, ruled[j]...), Learned: metric.Thin(learned[j], mostCuts), Ruled: ruled[j]}
		if len(ruled[j]) > 0 {
			inRules = append(inRules, profile)
		} else {
			others = append(others, profile)
		}
	}
	for _, profiles := range [][]Profile{inRules, others} {
		slices.SortStableFunc(profiles, func(a, b Profile) int { return cmp.Compare(b.Values.Contrast(), a.Values.Contrast()) })
	}
	return append(inRules, others...)
}

func (p *Plan) sampleByClass() [][]int {
	sample := make([][]int, len(p.Schema.Classes))
	for _, row := range p.Split.Train {
		class := p.Labels.Of[row]
		sample[class] = append(sample[class], row)
	}
	for class, rows := range sample {
		sample[class] = metric.Thin(rows, profiledRows)
	}
	return sample
}

// valuesOf returns number j of each group's rows, where it is not missing.
func (p *Plan) valuesOf(j int, groups [][]int) [][]float32 {
	values := make([][]float32, len(groups))
	for g, rows := range groups {
		for _, row := range rows {
			if x := p.Rows.At(row, j); !fraud.IsMissing(x) {
				values[g] = append(values[g], x)
			}
		}
	}
	return values
}
