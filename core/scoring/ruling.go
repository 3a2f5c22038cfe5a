package scoring

import (
	"cmp"
	"context"

	"github.com/fraudd/fraudd/core/formula"
	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/policy"
)

// ruling is the part of a [Batch] that applies a rulebook.
type ruling struct {
	// book is nil if there are no rules.
	book *Rulebook
	// words holds, by slot, the texts of ready rows, which encoding may lose.
	words map[int][]string

	frame formula.Frame
	holds formula.Values
	// fired holds the rule that settled each row, or nil. doubted says that a rule on the way
	// there lacked a score.
	fired   []*compiledRule
	doubted []bool
}

// use sets the book of a batch of ready rows.
func (r *ruling) use(book *Rulebook) {
	if book == nil || len(book.rules) == 0 {
		return
	}
	r.book = book
	for _, f := range book.facts {
		if f.scorer == nil && f.Kind == formula.Text {
			if r.words == nil {
				r.words = make(map[int][]string)
			}
			r.words[f.Index] = nil
		}
	}
}

// note keeps a row's text for a field, if a rule needs it.
func (r *ruling) note(f *Field, row int, text string) {
	for _, slot := range f.slots {
		if words, needed := r.words[slot]; needed {
			r.words[slot] = append(append(words, make([]string, max(row-len(words), 0))...)[:row], text)
		}
	}
}

// RulePayments has a book decide on payments that have been scored, in place of any before it.
func (b *Batch) RulePayments(ctx context.Context, table *fraud.Table, frame *formula.Frame, book *Rulebook) {
	if b.book = nil; len(book.rules) > 0 {
		b.book = book
		b.rule(ctx, func(c formula.Column) formula.Values { return frame.Columns[c.Index] },
			func(other *Scorer) (fraud.Rows, error) { return other.Encode(table) })
	}
}

// ruleOnInputs applies the book to a batch of ready rows.
func (b *Batch) ruleOnInputs(ctx context.Context) {
	if b.book == nil {
		return
	}
	b.rule(ctx, b.input, func(other *Scorer) (fraud.Rows, error) { return b.scorer.stage(other).of(b.rows, new(fraud.Rows)), nil })
}

func (b *Batch) input(column formula.Column) (values formula.Values) {
	slot, words := &b.scorer.slots[column.Index], b.words[column.Index]
	values.Resize(column.Kind, b.rows.N)
	for i := range values.Numbers {
		values.Numbers[i] = b.rows.At(i, slot.at)
	}
	for i := range values.Texts {
		if values.Texts[i] = slot.text(b.rows, i); i < len(words) {
			values.Texts[i] = cmp.Or(values.Texts[i], words[i])
		}
	}
	return values
}

// rule finds the first rule that holds for each scored row. outer gives the facts of the
// book's scope, and rowsFor the rows as another scorer takes them.
func (b *Batch) rule(ctx context.Context, outer func(formula.Column) formula.Values, rowsFor func(*Scorer) (fraud.Rows, error)) {
	n := b.rows.N
	b.frame.N, b.frame.Columns = n, resized(b.frame.Columns, len(b.book.facts))
	routes := make([][]*Route, len(b.book.facts))
	for i, f := range b.book.facts {
		if f.scorer == nil {
			b.frame.Columns[i] = outer(f.Column)
		} else {
			b.frame.Columns[i], routes[i] = b.scoreFact(ctx, f, rowsFor)
		}
	}

	b.forgetRulings()
	for k := range b.book.rules {
		rule := &b.book.rules[k]
		rule.Fill(&b.frame, &b.holds, formula.Number)
		for i, holds := range b.holds.Numbers {
			if b.fired[i] != nil {
				continue
			}
			for _, f := range rule.scores {
				b.doubted[i] = b.doubted[i] || routes[f][i].Doubtful
			}
			if holds == 1 {
				b.fired[i] = rule
			}
		}
	}
	clear(b.frame.Columns)
}

func (b *Batch) forgetRulings() {
	b.fired, b.doubted = resized(b.fired, b.rows.N), resized(b.doubted, b.rows.N)
	clear(b.fired)
	clear(b.doubted)
}

// scoreFact returns a scorer's score or decision for each row, and how the row came by it.
func (b *Batch) scoreFact(ctx context.Context, f fact, rowsFor func(*Scorer) (fraud.Rows, error)) (values formula.Values, routes []*Route) {
	scores, routes := b.scores, b.routes
	if f.scorer != b.scorer {
		scores, routes = fraud.NewScores(b.rows.N, len(f.scorer.Classes)), make([]*Route, b.rows.N)
		rows, err := rowsFor(f.scorer)
		if err == nil {
			err = f.scorer.score(ctx, rows, scores, routes)
		}
		if err != nil {
			f.scorer.lose(err, scores, routes)
		}
		for i, route := range routes {
			b.routes[i] = b.routes[i].losing(route.Err, route.Lost...)
		}
	}
	values.Resize(f.Kind, b.rows.N)
	for i := range values.Numbers {
		values.Numbers[i] = scores.Fraud(i)
	}
	for i := range values.Texts {
		values.Texts[i] = string(b.modelResult(i).Decision)
	}
	return values, routes
}

// lose leaves every row without a score.
func (s *Scorer) lose(err error, scores fraud.Scores, routes []*Route) {
	route := &Route{Lost: s.lostIn(err), Err: err, Doubtful: true}
	for i := range routes {
		routes[i] = route
	}
	for i := range scores.P {
		scores.P[i] = fraud.Missing()
	}
}

// overrule gives row i the decision of its rule, if it has one. A rule that does without
// scores holds whatever has failed.
func (b *Batch) overrule(i int, r *Result) {
	rule := b.fired[i]
	if rule != nil {
		r.Decision = rule.Decision
	}
	if strict := policy.Stricter(r.Decision, b.onFailure); b.doubted[i] && strict != r.Decision {
		r.Decision, r.Rule = strict, ""
	} else if rule != nil {
		r.Rule = rule.Name
		r.Reasons = append(rule.reasons, r.Reasons...) // it is full, so it is copied if need be
	}
}
