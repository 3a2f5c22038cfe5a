package deciding

import (
	"maps"
	"slices"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/training"
)

// Comparison sets what a shadow or a challenger made of some payments, as the new side, against
// what the live policy made of the same ones.
type Comparison struct {
	Name       string `json:"name"`
	Challenger bool   `json:"challenger,omitempty"`
	*Backtest
}

// Sides names the new side and the old one.
func (c Comparison) Sides() (fresh, old string) {
	if c.Challenger {
		return "challenger", fraud.Champion
	}
	return "shadow", "live"
}

// Compare judges the recorded trials on those of the given rows, which have labels, that they saw.
func Compare(log fraud.Log, trials []fraud.Trial, data training.Data, rows []int, topK int) (all []Comparison) {
	for _, t := range trials {
		// seen holds the rows by challenger, or all under "".
		seen := make(map[string][]int)
		for _, row := range rows {
			var challenger string
			if t.Name == fraud.Champion {
				challenger = t.Challenger(row)
			}
			if t.Shadow(row).Decision != "" && t.Live(row).Decision != "" {
				seen[challenger] = append(seen[challenger], row)
			}
		}
		for _, challenger := range slices.Sorted(maps.Keys(seen)) {
			c, fresh, old := Comparison{Name: t.Name}, &Conduct{Of: t.Shadow}, &Conduct{Of: t.Live}
			if challenger != "" {
				c, fresh, old = Comparison{Name: challenger, Challenger: true}, old, fresh
			}
			c.Backtest = NewBacktest(log, data, seen[challenger], topK, fresh, old)
			all = append(all, c)
		}
	}
	return all
}
