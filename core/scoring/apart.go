package scoring

import (
	"context"

	"github.com/fraudd/fraudd/core/fraud"
)

// Apart has each stage of an ensemble score all of its rows, as that stage would with no chain.
// For any other scorer it does nothing.
func (s *Scorer) Apart(ctx context.Context, rows fraud.Rows, use func(stage *Scorer, scores fraud.Scores) error) error {
	if s.chain == nil {
		return nil
	}
	var room fraud.Rows
	for _, st := range s.chain.stages {
		scores, _, err := st.Probabilities(ctx, st.of(rows, &room))
		if err == nil {
			err = use(st.Scorer, scores)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// Number reads back an input of an encoded row, by its index in [Scorer.Inputs].
func (e *Encoder) Number(rows fraud.Rows, row, input int) float32 {
	return rows.At(row, e.slots[input].at)
}

// Word is [Encoder.Number] for an input that takes text. One outside the vocabulary is "".
func (e *Encoder) Word(rows fraud.Rows, row, input int) string { return e.slots[input].text(rows, row) }

// CopyInput gives row i of to the value that an input has in row j of from.
func (e *Encoder) CopyInput(input int, to fraud.Rows, i int, from fraud.Rows, j int) {
	if s := &e.slots[input]; s.Text {
		to.TextRow(i)[s.at] = from.Text(j, s.at)
	} else {
		copy(to.Row(i)[s.at:], from.Row(j)[s.at:][:max(len(s.Vocabulary), 1)])
	}
}
