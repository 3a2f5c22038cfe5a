package scoring

import "github.com/fraudd/fraudd/core/fraud"

// Gap counts the rows in which an input told a scorer nothing.
type Gap struct {
	Input string
	// Missing counts the rows that lacked a value that training always had, and
	// Unknown those with a word outside the vocabulary.
	Missing, Unknown int
}

// Gaps adds up, over the batches of a file, what a reply would list for each row.
type Gaps struct {
	slots []slot
	// missing counts by column of numbers, since that is the quickest way through
	// the rows. ofText has the counts of the inputs that are given as text.
	missing []int
	ofText  map[*slot]*Gap
}

// NewGaps returns a count that starts at nothing.
func (e *Encoder) NewGaps() *Gaps {
	g := &Gaps{slots: e.slots, missing: make([]int, e.blank.Width), ofText: make(map[*slot]*Gap)}
	for i := range e.slots {
		if s := &e.slots[i]; s.takesText() {
			g.ofText[s] = new(Gap)
		}
	}
	return g
}

// Add counts the gaps in encoded rows.
func (g *Gaps) Add(rows fraud.Rows) {
	for at, x := range rows.Numbers {
		if fraud.IsMissing(x) {
			g.missing[at%rows.Width]++
		}
	}
	for s, gap := range g.ofText {
		for row := range rows.N {
			if s.isMissing(&rows, row) {
				gap.Missing++
			} else if s.isUnknown(&rows, row) {
				gap.Unknown++
			}
		}
	}
}

// Found returns the inputs that had gaps.
func (g *Gaps) Found() []Gap {
	var found []Gap
	for i := range g.slots {
		s, gap := &g.slots[i], Gap{}
		if s.takesText() {
			gap = *g.ofText[s]
		} else {
			gap.Missing = g.missing[s.at]
		}
		if s.Optional {
			gap.Missing = 0
		}
		if gap != (Gap{}) {
			gap.Input = s.Name
			found = append(found, gap)
		}
	}
	return found
}
