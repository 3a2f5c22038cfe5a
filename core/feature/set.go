package feature

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/fraudd/fraudd/core/formula"
	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/name"
)

// Library is all that gives meaning to the names in formulas.
type Library struct {
	Definitions []Definition
	// More, if not nil, is asked for further definitions once a name is unknown.
	More  func() []Definition
	Lists formula.Lists
	// Mask lets a card number in a formula or a list meet its hash.
	Mask fraud.Mask
	// LabelDelay is the age at which a payment with no label counts as legitimate.
	LabelDelay time.Duration
	// Zone is that of the payments' times. Nil is UTC.
	Zone *time.Location
}

// Set compiles features as they are asked for, and lays out the frames that hold them. It is
// the [formula.Scope] of rules. Nothing more may be asked of it once it has an engine or a batch.
type Set struct {
	Library
	*layout
	// features holds the column of each definition that was compiled, defined those in order, and
	// open the ones being compiled.
	features map[string]formula.Column
	defined  []Definition
	open     []string

	// inputs and shown are the features that were asked for.
	inputs, shown []Named
	unmade        []string
}

// Named is a feature and where its values are.
type Named struct {
	Name string
	formula.Column
}

// NewSet returns a set with no features yet. Of definitions with one name, the first counts.
func NewSet(library Library) *Set {
	shared := &layout{columns: make(map[string]formula.Column), given: make(map[string][]int)}
	return &Set{Library: library, layout: shared, features: make(map[string]formula.Column)}
}

// Sibling returns a set whose names have other definitions, but which shares this one's frames,
// batches and engines, and the windows that both have.
func (s *Set) Sibling(definitions []Definition, more func() []Definition) *Set {
	sibling := &Set{Library: s.Library, layout: s.layout, features: make(map[string]formula.Column)}
	sibling.Definitions, sibling.More = definitions, more
	return sibling
}

// Input asks for what a scorer takes under a name. Unless a feature is so named, that is the
// payment's own feature, or else its field or attribute.
func (s *Set) Input(input fraud.Field) error {
	if slices.ContainsFunc(s.inputs, func(in Named) bool { return in.Name == input.Name }) {
		return nil
	}
	d, defined := s.definition(input.Name)
	column, err := formula.Column{}, error(nil)
	if defined {
		column, err = s.feature(d)
	}
	if err == nil && (!defined || input.Text != (column.Kind == formula.Text)) {
		column, err = s.standIn(input)
	}
	if err == nil {
		s.inputs = append(s.inputs, Named{input.Name, column})
		s.show(input.Name, column)
	}
	return err
}

// Inputs asks for every definition that is an input.
func (s *Set) Inputs() error {
	var errs []error
	for _, d := range s.Definitions {
		if d.Input {
			column, err := s.Feature(d.Name)
			if err == nil {
				err = s.Input(fraud.Field{Name: d.Name, Text: column.Kind == formula.Text})
			}
			errs = append(errs, err)
		}
	}
	return errors.Join(errs...)
}

func (s *Set) standIn(input fraud.Field) (formula.Column, error) {
	d, folded := Definition{Name: input.Name, Value: "nil"}, name.Fold(input.Name)
	// A table's column of times could count from anywhere.
	if f, ok := fields[folded]; ok && input.Text == (f.Kind == formula.Text) && folded != "time" && folded != "account_opened" {
		d.Value = folded
	} else if input.Text {
		d.Value = fmt.Sprintf("attributes[%q]", input.Name)
	} else {
		s.unmade = append(s.unmade, input.Name)
	}
	column, err := s.value(d)
	s.acceptGiven(input.Name, column)
	return column, err
}

// Unmade names the inputs that can only be payments' own features.
func (s *Set) Unmade() []string { return s.unmade }

// Feature asks for a feature that has a definition.
func (s *Set) Feature(named string) (formula.Column, error) {
	d, ok := s.definition(named)
	if !ok {
		return formula.Column{}, s.unknown(named)
	}
	column, err := s.feature(d)
	if err == nil {
		s.show(named, column)
	}
	return column, err
}

// Column asks for an input, a field or a feature.
func (s *Set) Column(named string) (formula.Column, error) {
	if i := slices.IndexFunc(s.inputs, func(in Named) bool { return in.Name == named }); i >= 0 && !s.Defines(named) {
		return s.inputs[i].Column, nil
	}
	if column, ok := s.field(named); ok {
		s.keep(column)
		return column, nil
	}
	s.consultMore(named)
	return s.Feature(named)
}

// List returns the entries of a list.
func (s *Set) List(named string) ([]string, error) { return s.Lists.List(named) }

func (s *Set) show(named string, column formula.Column) {
	if !slices.ContainsFunc(s.shown, func(n Named) bool { return n.Name == named }) {
		s.shown = append(s.shown, Named{named, column})
	}
	s.keep(column)
}

func (s *Set) keep(column formula.Column) {
	if !slices.ContainsFunc(s.kept, func(c formula.Column) bool { return c.Index == column.Index }) {
		s.kept = append(s.kept, column)
	}
}

// Shown lists the features that were asked for, by scorers or by name.
func (s *Set) Shown() []Named { return s.shown }

// Width counts the columns of the set's frames.
func (s *Set) Width() int { return len(s.kinds) }

func (s *Set) definition(named string) (Definition, bool) {
	i := slices.IndexFunc(s.Definitions, func(d Definition) bool { return d.Name == named })
	if i < 0 {
		return Definition{}, false
	}
	return s.Definitions[i], true
}

func (s *Set) consultMore(named string) {
	if !s.Defines(named) && s.More != nil {
		s.Definitions, s.More = slices.Concat(s.Definitions, s.More()), nil
	}
}

func (s *Set) unknown(named string) error {
	known := slices.Sorted(maps.Keys(fields))
	for _, d := range s.Definitions {
		known = append(known, d.Name)
	}
	for _, in := range s.inputs {
		known = append(known, in.Name)
	}
	return fmt.Errorf("unknown name %.80q%s", named, cmp.Or(name.DidYouMean(named, known),
		"; use a field of the payment, attributes.NAME, features.NAME or the name of a feature block, and put text in quotes"))
}

// Only returns a set of just those of the named features that have definitions.
func (s *Set) Only(names []string) *Set {
	only := NewSet(s.Library)
	for _, named := range names {
		_, _ = only.Feature(named)
	}
	return only
}

// Defined returns the definitions that the features are made from, each after those that it needs.
func (s *Set) Defined() []Definition { return s.defined }

// Defines reports whether there is a definition of that name.
func (s *Set) Defines(named string) bool {
	_, ok := s.definition(named)
	return ok
}

// Uses reports whether any feature depends on a field or an attribute.
func (s *Set) Uses(field string) bool {
	_, loaded := s.columns["field "+field]
	return loaded || s.places && (field == "lat" || field == "lon")
}
