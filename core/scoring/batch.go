package scoring

import (
	"context"
	"fmt"
	"math"
	"strconv"

	"github.com/fraudd/fraudd/core/formula"
	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/policy"
	"github.com/fraudd/fraudd/core/spelling"
)

// Batch is the rows of one request on their way through a scorer. Batches are
// reused, so that a request allocates nothing. Every error but a [*Failure] is the
// caller's mistake. It keeps none of the text that it is given.
type Batch struct {
	scorer     *Scorer
	thresholds policy.Thresholds
	onFailure  fraud.Decision
	explain    bool

	// givenAs holds, for each input, the field that the caller gave it as.
	givenAs []*Field
	// given counts those inputs, and hasValue says that any row has a value for any.
	given    int
	hasValue bool
	rows     fraud.Rows
	scores   fraud.Scores
	routes   []*Route
	reasons  [][]fraud.Reason
	ruling
}

// Classes names the probabilities of each result.
func (b *Batch) Classes() fraud.Classes { return b.scorer.Classes }

// Rows returns the rows as the scorer sees them.
func (b *Batch) Rows() fraud.Rows { return b.rows }

// Len counts the rows.
func (b *Batch) Len() int { return b.rows.N }

// Field declares a column of the request. Each input may be given only once.
func (b *Batch) Field(name string) (*Field, error) {
	f := b.scorer.find(name)
	if f == nil {
		return nil, b.scorer.unknown(name)
	}
	for _, s := range f.slots {
		switch earlier := b.givenAs[s]; earlier {
		case nil:
			b.givenAs[s] = f
			b.given++
		case f:
			return nil, fmt.Errorf("%q is given twice", f.Name)
		default:
			return nil, fmt.Errorf("%q and %q both give %q; send one of them", earlier.Name, f.Name, b.scorer.slots[s].Name)
		}
	}
	return f, nil
}

// AddRow appends a row with every value missing, for the Set methods to fill.
func (b *Batch) AddRow() error {
	blank := &b.scorer.blank
	cost := blank.Width + blank.TextWidth
	if b.explain {
		cost *= len(b.scorer.slots) + 1
	}
	cost += valuesPerName * (len(b.scorer.Classes) + len(b.scorer.slots) - b.given)
	if most := min(max(MaxValues/cost, 1), MaxRows); b.rows.N == most {
		return fmt.Errorf("%w: send at most %d rows at a time", ErrTooLarge, most)
	}
	b.rows.N++
	b.rows.Numbers = append(b.rows.Numbers, blank.Numbers...)
	b.rows.Texts = append(b.rows.Texts, blank.Texts...)
	return nil
}

// SetNumber gives the last row a number. A field of text takes its digits.
func (b *Batch) SetNumber(f *Field, x float64) error {
	if math.IsNaN(x) {
		return nil
	}
	if !f.Text {
		b.hasValue = true
		return b.scorer.putNumber(b.rows.Numbers[len(b.rows.Numbers)-b.rows.Width:], f, fraud.Narrow(x))
	}
	return b.SetText(f, strconv.AppendFloat(nil, x, 'f', -1, 64))
}

// SetText gives the last row a text, read as it would be in a file. A field of
// numbers takes only a yes or no.
func (b *Batch) SetText(f *Field, text []byte) error {
	if f.Text {
		text = spelling.Text(text)
		b.hasValue = b.hasValue || len(text) > 0 && len(f.slots) > 0
		b.scorer.putText(b.rows, b.rows.N-1, f, string(text))
		if b.words != nil {
			b.note(f, b.rows.N-1, string(text))
		}
		return nil
	}
	if x, ok := spelling.Flag(text); ok {
		return b.SetNumber(f, x)
	}
	return fmt.Errorf("%q must be a number, not text", f.Name)
}

// Score scores the rows that were added.
func (b *Batch) Score(ctx context.Context) error {
	if b.rows.N > 0 && len(b.givenAs) > 0 && !b.hasValue {
		return fmt.Errorf("the request gives no input a value; the inputs are %s", b.scorer.inputList())
	}
	err := b.score(ctx)
	if err == nil {
		b.ruleOnInputs(ctx)
	} else { // so that the watcher sees what the caller gets
		b.scorer.lose(err, b.scores, b.routes)
		b.forgetRulings()
	}
	if w := b.scorer.watcherOf(ctx); w != nil {
		w.ScoredRows(b)
	}
	return err
}

// ScoreTable replaces the rows with those of a table, and scores them. It may be
// called again and again, and no limit on requests applies. It fails if any row loses
// any scorer, since a file can be scored again and a payment cannot wait.
func (b *Batch) ScoreTable(ctx context.Context, table *fraud.Table) error {
	if err := b.take(table); err != nil {
		return err
	}
	if err := b.score(ctx); err != nil {
		return err
	}
	for slot, words := range b.words {
		b.words[slot] = words[:0] // this table may lack a column that the last one had
	}
	for _, column := range table.Columns {
		if f := b.scorer.find(column.Name); b.words != nil && f != nil && column.Text != nil {
			for row := range table.N {
				b.note(f, row, column.Text.At(row))
			}
		}
	}
	b.ruleOnInputs(ctx)
	return b.Whole()
}

// ScorePayments is ScoreTable for the features of payments, under a book whose scope has laid
// out the frame. A row that cannot be scored still has a result.
func (b *Batch) ScorePayments(ctx context.Context, table *fraud.Table, frame *formula.Frame, book *Rulebook) error {
	if err := b.take(table); err != nil {
		return err
	}
	if err := b.score(ctx); err != nil {
		b.scorer.lose(err, b.scores, b.routes)
	}
	b.RulePayments(ctx, table, frame, book)
	if w := b.scorer.watcherOf(ctx); w != nil {
		w.ScoredPayments(b)
	}
	return nil
}

// Whole returns an error if any row lost any scorer.
func (b *Batch) Whole() error { return whole(b.routes) }

func (b *Batch) take(table *fraud.Table) error {
	b.rows = b.scorer.erased(b.rows, table.N)
	return b.scorer.fill(b.rows, table)
}

func (b *Batch) score(ctx context.Context) error {
	b.scores, b.routes = resizedScores(b.scores, b.rows.N, len(b.scorer.Classes)), resized(b.routes, b.rows.N)
	b.reasons = nil
	err := b.scorer.score(ctx, b.rows, b.scores, b.routes)
	if err == nil && b.explain {
		b.reasons, err = b.scorer.explain(ctx, b.rows, b.scores, b.routes)
	}
	if err != nil {
		return &Failure{Decision: b.onFailure, Degraded: b.scorer.lostIn(err), Err: err}
	}
	return nil
}

// Release ends the use of the batch and of its results.
func (b *Batch) Release() {
	const worthKeeping = 1 << 16 // values; one huge request must not pin its memory
	if cap(b.rows.Numbers)+cap(b.rows.Texts) <= worthKeeping {
		clear(b.givenAs)
		b.given, b.hasValue, b.reasons, b.words = 0, false, nil, nil
		b.scorer.batches.Put(b)
	}
}
