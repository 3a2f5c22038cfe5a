package feature

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/fraudd/fraudd/core/formula"
	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/name"
)

// layout is the columns of a frame, and how to fill them.
type layout struct {
	// kinds has that of each column, and columns those of fields, windows and their formulas.
	kinds   []formula.Kind
	columns map[string]formula.Column

	// A batch fills its columns in this order.
	loaded []field
	early  []computed
	windows
	late []computed
	// given holds, by folded name, the columns that a payment's own features go into.
	given map[string][]int
	// kept has the features and fields that were asked for.
	kept []formula.Column
}

// computed is a column that a formula fills.
type computed struct {
	formula.Column
	*formula.Formula
}

func (s *Set) newColumn(column formula.Column) formula.Column {
	column.Index, s.kinds = len(s.kinds), append(s.kinds, column.Kind)
	return column
}

// field returns the column of a field, an attribute or one of the payment's own features.
func (s *Set) field(named string) (formula.Column, bool) {
	key := "field " + named
	if column, ok := s.columns[key]; ok {
		return column, true
	}
	f, ok := fieldNamed(named)
	own, isGiven := strings.CutPrefix(named, givenPrefix)
	if isGiven {
		f = numberField(formula.Number, func(*fraud.Transaction) float64 { return math.NaN() })
	} else if !ok {
		return formula.Column{}, false
	}
	if named == "account" || strings.HasPrefix(named, AttributePrefix) {
		f.Spellings = s.Mask.Spellings
	}
	f.Column = s.newColumn(f.Column)
	if s.loaded, s.columns[key] = append(s.loaded, f), f.Column; isGiven {
		s.acceptGiven(own, f.Column)
	}
	return f.Column, true
}

// acceptGiven lets a payment's own feature of that name replace a column's value.
func (s *Set) acceptGiven(named string, column formula.Column) {
	if column.Kind == formula.Number {
		s.given[name.Fold(named)] = append(s.given[name.Fold(named)], column.Index)
	}
}

// feature compiles a definition, unless that has been done.
func (s *Set) feature(d Definition) (column formula.Column, err error) {
	if column, ok := s.features[d.Name]; ok {
		return column, nil
	}
	if i := slices.Index(s.open, d.Name); i >= 0 {
		return column, d.fault("value", fmt.Errorf("it depends on itself: %s → %s", strings.Join(s.open[i:], " → "), d.Name))
	}
	s.open = append(s.open, d.Name)
	defer func() { s.open = s.open[:len(s.open)-1] }()

	if d.Value == "" {
		column, err = s.window(d)
	} else {
		column, err = s.value(d)
	}
	if err == nil {
		s.features[d.Name], s.defined = column, append(s.defined, d)
		s.acceptGiven(d.Name, column)
	}
	return column, err
}

func (s *Set) value(d Definition) (formula.Column, error) {
	if !d.Means(Definition{Value: d.Value}) {
		return formula.Column{}, d.fault("", errors.New("it has both a value and a window; make two features of it"))
	}
	f, err := formula.Compile(d.Value, inValue{s})
	if err != nil {
		return formula.Column{}, d.fault("value", err)
	}
	column := s.newColumn(f.Column(formula.Number))
	s.late = append(s.late, computed{column, f})
	return column, nil
}

// inValue is the scope of a feature's value.
type inValue struct{ *Set }

func (s inValue) Column(named string) (formula.Column, error) {
	if column, ok := s.field(named); ok {
		return column, nil
	}
	s.consultMore(named)
	if d, ok := s.definition(named); ok {
		return s.feature(d)
	}
	return formula.Column{}, s.unknown(named)
}
