package scoring

import (
	"fmt"
	"slices"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/name"
)

// union returns the schema that has every input of the stages. A category on which they
// differ stays text until each stage encodes it.
func union(stages []*Scorer, classes fraud.Classes) (Schema, error) {
	all := Schema{Classes: classes}
	at, takenBy := make(map[string]int), make(map[string]string)
	for _, stage := range stages {
		for _, in := range stage.schema.Inputs {
			key := name.Fold(in.Name)
			i, known := at[key]
			if !known || takenBy[key] == stage.Name { // one stage's names may differ in case alone
				at[key], takenBy[key] = len(all.Inputs), stage.Name
				all.Inputs = append(all.Inputs, in)
				continue
			}
			if exact := slices.IndexFunc(all.Inputs, func(have Input) bool { return have.Name == in.Name }); exact >= 0 {
				i = exact
			}
			merged := &all.Inputs[i]
			if merged.takesText() != in.takesText() {
				return Schema{}, fmt.Errorf("of its stages %q and %q, one takes %q as a number and the other as text; give one of them another input", takenBy[key], stage.Name, in.Name)
			}
			if merged.Optional = merged.Optional && in.Optional; !slices.Equal(merged.Vocabulary, in.Vocabulary) {
				merged.Text, merged.Vocabulary = true, nil
			}
		}
		for _, unused := range stage.schema.Unused {
			if !slices.Contains(all.Unused, unused) {
				all.Unused = append(all.Unused, unused)
			}
		}
	}
	return all, nil
}

// projection turns a chain's rows into those of one stage.
type projection struct {
	to *Encoder
	// from holds the chain's slot for each of the stage's. It is nil if the rows are the same.
	from []*slot
}

func newProjection(chain, stage *Scorer) projection {
	p := projection{to: stage.Encoder}
	if !stage.Takes(chain.schema.Layout()) {
		p.from = make([]*slot, len(stage.slots))
		for i, s := range stage.slots {
			p.from[i] = &chain.slots[chain.find(s.Name).slots[0]]
		}
	}
	return p
}

// of returns the stage's rows. It makes them in room, unless they are the same.
func (p projection) of(rows fraud.Rows, room *fraud.Rows) fraud.Rows {
	if p.from == nil {
		return rows
	}
	*room = p.to.erased(*room, rows.N)
	for row := range rows.N {
		numbers, into := rows.Row(row), room.Row(row)
		for i, from := range p.from {
			switch to := &p.to.slots[i]; {
			case from.Text:
				to.putText(*room, row, rows.Text(row, from.at))
			case len(from.Vocabulary) == 0:
				into[to.at] = numbers[from.at]
			default:
				copy(into[to.at:], numbers[from.at:][:len(from.Vocabulary)])
			}
		}
	}
	return *room
}
