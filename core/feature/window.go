package feature

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/fraudd/fraudd/core/formula"
	"github.com/fraudd/fraudd/core/name"
)

// longestWindow keeps all arithmetic on times far from overflow.
const longestWindow = 100 * 365 * 24 * time.Hour

// windows is the part of a [Set] that plans the work on history. Whatever several windows
// have in common is planned once.
type windows struct {
	// hashed holds the columns that keys and codes are made of.
	hashed    []int
	selectors []selector
	// numbers and codes are what history keeps of each payment: columns, and indices into hashed.
	numbers, codes []int
	places         bool

	groups []*groupPlan
	ages   []agePlan
	// planned says what the windows are. Plans that say the same can take over each other's state.
	planned []string
}

// A selector gives each payment a key, and says whether it joins that key's history.
type selector struct {
	// id is the same for the same formulas, in any set.
	id string
	// by holds indices into hashed, and where is a column or everyPayment.
	by    []int
	where int
}

const everyPayment = -1

// A groupPlan is the windows that share a selector, and so each key's list of payments.
type groupPlan struct {
	// index is its own among the groups.
	index, selector int
	spans           []micros
	summaries       []summaryPlan
	readings        []reading
	labelled        bool
}

type summaryPlan struct {
	summaryKey
	make func(*history) summary
}

type summaryKey struct {
	kind     string
	edge, of int
}

// A reading fills one column.
type reading struct {
	column int
	read   reader
}

// A reader gives each payment of a stride its value.
type reader func(s *stride, out []float64)

// An agePlan is a window that needs only the first and the last payment of each key.
type agePlan struct {
	id               string
	selector, column int
	span             micros
	read             func(age float64) float64
}

// indexOf returns where item is in the list, to which it is added if need be.
func indexOf[T comparable](list *[]T, item T) int {
	if !slices.Contains(*list, item) {
		*list = append(*list, item)
	}
	return slices.Index(*list, item)
}

// A window is a definition being planned.
type window struct {
	*Set
	group *groupPlan
	// of is nil if the window is not of anything.
	of   *formula.Column
	span micros
}

// window plans a definition, unless a sibling has.
func (s *Set) window(d Definition) (formula.Column, error) {
	meaning := fmt.Sprintf("%q %q %q %q %d", d.Aggregate, d.Of, d.By, d.Where, d.Window)
	key := "window " + d.Name + meaning
	if column, ok := s.columns[key]; ok {
		return column, nil
	}
	column, err := s.plan(d)
	if err == nil {
		lists := s.Lists.Digest(append(slices.Clip(d.By), d.Of, d.Where)...)
		s.columns[key], s.planned = column, append(s.planned, fmt.Sprint(meaning, lists, s.LabelDelay, s.Zone))
	}
	return column, err
}

func (s *Set) plan(d Definition) (formula.Column, error) {
	a, err := checkWindow(d)
	if err != nil {
		return formula.Column{}, err
	}
	w := window{Set: s, span: d.Window.Microseconds()}
	if d.Of != "" {
		w.of = new(formula.Column)
		if *w.of, err = s.ofFields(d.Of); err == nil && a.of == ofNumber && w.of.Kind == formula.Text {
			err = fmt.Errorf("%s is text, and %s takes a number", d.Of, d.Aggregate)
		}
		if err != nil {
			return formula.Column{}, d.fault("of", err)
		}
	}
	if a.age != nil && d.Of != "" {
		d.By = append(slices.Clip(d.By), d.Of)
	}
	selector, err := s.selector(d)
	if err != nil {
		return formula.Column{}, err
	}

	column := s.newColumn(formula.Column{Truth: a.truth})
	if a.age != nil {
		// A checkpoint is filed under the id, and is of no use once a list or the zone has changed.
		id := fmt.Sprint(s.selectors[selector].id, w.span) + s.Lists.Digest(append(slices.Clip(d.By), d.Where)...)
		if zone := s.Zone.String(); zone != "UTC" {
			id += zone
		}
		s.ages = append(s.ages, agePlan{id, selector, column.Index, w.span, a.age})
		return column, nil
	}
	i := slices.IndexFunc(s.groups, func(g *groupPlan) bool { return g.selector == selector })
	if i < 0 {
		i, s.groups = len(s.groups), append(s.groups, &groupPlan{index: len(s.groups), selector: selector})
	}
	w.group = s.groups[i]
	w.group.readings = append(w.group.readings, reading{column.Index, a.plan(w)})
	return column, nil
}

func checkWindow(d Definition) (aggregate, error) {
	a, ok := aggregates[d.Aggregate]
	known := slices.Sorted(maps.Keys(aggregates))
	switch {
	case d.Aggregate == "":
		return a, d.fault("", errors.New(`it needs a value, as in value = "amount / 100", or an aggregate and a window`))
	case !ok:
		return a, d.fault("aggregate", fmt.Errorf("unknown aggregate %.40q%s", d.Aggregate, cmp.Or(name.DidYouMean(d.Aggregate, known), "; use "+strings.Join(known, ", "))))
	case d.Window < time.Microsecond || d.Window > longestWindow:
		return a, d.fault("window", errors.New(`say how far back to look, up to 100 years, as in window = "24h"`))
	case d.Of == "" && (a.of == ofNumber || a.of == ofAnything):
		return a, d.fault("", fmt.Errorf(`%s needs something to be of, as in of = "amount"`, d.Aggregate))
	case d.Of != "" && a.of == ofNothing:
		return a, d.fault("of", fmt.Errorf("%s is not of anything; remove it", d.Aggregate))
	}
	return a, nil
}

func (s *Set) selector(d Definition) (int, error) {
	sel := selector{id: fmt.Sprintf("%q%q", d.By, d.Where), where: everyPayment}
	if i := slices.IndexFunc(s.selectors, func(other selector) bool { return other.id == sel.id }); i >= 0 {
		return i, nil
	}
	for _, part := range d.By {
		column, err := s.ofFields(part)
		if err != nil {
			return 0, d.fault("by", err)
		}
		sel.by = append(sel.by, indexOf(&s.hashed, column.Index))
	}
	if d.Where != "" {
		f, err := formula.Condition(d.Where, inWindow{s})
		if err != nil {
			return 0, d.fault("where", err)
		}
		column := s.newColumn(f.Column(formula.Number))
		sel.where, s.early = column.Index, append(s.early, computed{column, f})
	}
	s.selectors = append(s.selectors, sel)
	return len(s.selectors) - 1, nil
}

// ofFields returns the column of a formula over a payment's fields, which is Text or Exact.
func (s *Set) ofFields(source string) (formula.Column, error) {
	key := "formula " + source
	if column, ok := s.columns[key]; ok {
		return column, nil
	}
	if _, plain := fields[source]; plain {
		if column, _ := s.field(source); column.Kind != formula.Number {
			return column, nil
		}
	}
	f, err := formula.Compile(source, inWindow{s})
	if err != nil {
		return formula.Column{}, err
	}
	column := s.newColumn(f.Column(formula.Exact))
	s.columns[key], s.early = column, append(s.early, computed{column, f})
	return column, nil
}

// inWindow is the scope of a window's own formulas.
type inWindow struct{ *Set }

func (s inWindow) Column(named string) (formula.Column, error) {
	if column, ok := s.field(named); ok {
		return column, nil
	}
	if s.Defines(named) {
		return formula.Column{}, fmt.Errorf("%q is a feature, and a window can use only the fields of a payment", named)
	}
	return formula.Column{}, s.unknown(named)
}

// edge returns the index, among a view's starts, of the first payment younger than span.
func (w window) edge(span micros) int { return indexOf(&w.group.spans, span) }

// number and code return where history keeps what the window is of.
func (w window) number() int { return indexOf(&w.numbers, w.of.Index) }
func (w window) code() int   { return indexOf(&w.codes, indexOf(&w.hashed, w.of.Index)) }

// summary returns the index, among a view's, of a summary of the window's payments.
func (w window) summary(kind string, of int, create func(*history) summary) int {
	key := summaryKey{kind, w.edge(w.span), of}
	if i := slices.IndexFunc(w.group.summaries, func(p summaryPlan) bool { return p.summaryKey == key }); i >= 0 {
		return i
	}
	w.group.summaries = append(w.group.summaries, summaryPlan{key, create})
	return len(w.group.summaries) - 1
}

// Reach is how long a payment has a part in the features of later ones, ages aside.
func (s *Set) Reach() time.Duration {
	var longest micros
	for _, g := range s.groups {
		longest = max(longest, slices.Max(g.spans))
	}
	return time.Duration(longest) * time.Microsecond
}
