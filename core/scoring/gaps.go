package scoring

import (
	"slices"

	"github.com/fraudd/fraudd/core/fraud"
)

// Gap counts the rows in which an input told a scorer nothing.
type Gap struct {
	Input string
	// Missing counts the rows that lacked a value that training always had, and
	// Unknown those with a word outside the vocabulary.
	Missing, Unknown int
}

// Gaps adds up, over the batches of a file, what a reply would list for each row.
type Gaps struct {
	encoder *Encoder
	bySlot  []Gap
}

// NewGaps returns a count that starts at nothing.
func (e *Encoder) NewGaps() *Gaps { return &Gaps{encoder: e, bySlot: make([]Gap, len(e.slots))} }

// Add counts the gaps in encoded rows.
func (g *Gaps) Add(rows fraud.Rows) {
	for row := range rows.N {
		for i := range g.encoder.slots {
			switch s := &g.encoder.slots[i]; {
			case s.isMissing(rows, row):
				if !s.Optional {
					g.bySlot[i].Missing++
				}
			case len(s.Vocabulary) > 0 && !slices.Contains(rows.Row(row)[s.at:][:len(s.Vocabulary)], 1):
				g.bySlot[i].Unknown++
			}
		}
	}
}

// Found returns the inputs that had gaps.
func (g *Gaps) Found() []Gap {
	var found []Gap
	for i, gap := range g.bySlot {
		if gap != (Gap{}) {
			gap.Input = g.encoder.slots[i].Name
			found = append(found, gap)
		}
	}
	return found
}
