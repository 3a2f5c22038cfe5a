// Package formula is the expression language of features and rules. It has expr-lang's
// syntax, checks types when it compiles, and works on whole columns at a time.
//
// Arithmetic is in float64. A result that is missing or not finite is missing, and so is a
// comparison with it, which !, && and || then treat as unknown.
package formula

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"sync"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/name"
)

// Scope gives names their meaning. Its errors say what the name might have been.
type Scope interface {
	// Column takes a name such as "amount" or "attributes.channel".
	Column(name string) (Column, error)
	List(name string) ([]string, error)
}

// Lists holds lists of texts by name, and is the part of a [Scope] that knows them.
type Lists map[string][]string

// List returns the entries of a list.
func (l Lists) List(named string) ([]string, error) {
	entries, ok := l[named]
	if !ok {
		return nil, fmt.Errorf("unknown list %.80q%s", named, cmp.Or(name.DidYouMean(named, slices.Sorted(maps.Keys(l))), "; declare it in a list block"))
	}
	return entries, nil
}

// Formula is a compiled expression. It is safe for concurrent use.
type Formula struct{ term }

// Compile parses and checks an expression.
func Compile(source string, scope Scope) (*Formula, error) {
	tree, err := parser.Parse(source)
	if fault, ok := errors.AsType[*file.Error](err); ok {
		return nil, fmt.Errorf("at character %d: %s", fault.From+1, fault.Message)
	} else if err != nil {
		return nil, err
	}
	var parts partCount
	if ast.Walk(&tree.Node, &parts); parts > mostParts {
		return nil, fmt.Errorf("written out, it has more than %d parts; make features of those that are compared again and again", mostParts)
	}
	t, err := compiler{scope}.compile(tree.Node)
	return &Formula{t}, err
}

// Condition is [Compile] for an expression that must be true or false.
func Condition(source string, scope Scope) (*Formula, error) {
	f, err := Compile(source, scope)
	if err == nil && f.sort != truth {
		err = fmt.Errorf("it is %v, not true or false; compare it with something", f.sort)
	}
	return f, err
}

// Column describes one that holds the results, with numbers of the given kind.
func (f *Formula) Column(numbers Kind) Column {
	if f.sort == text {
		return Column{Kind: Text, Spellings: f.spellings}
	}
	return Column{Kind: numbers, Truth: f.sort == truth}
}

// Fill works the formula out for every row of the frame, into a column of the given kind.
func (f *Formula) Fill(frame *Frame, into *Values, kind Kind) {
	into.Resize(kind, frame.N)
	p := passes.Get().(*pass)
	for p.frame, p.from = frame, 0; p.from < frame.N; p.from += blockRows {
		to := min(p.from+blockRows, frame.N)
		switch kind {
		case Text:
			f.texts(p, into.Texts[p.from:to])
		case Exact:
			f.numbers(p, into.Exact[p.from:to])
		case Number:
			wide := p.numbers.borrow(to - p.from)
			f.numbers(p, wide)
			narrow := into.Numbers[p.from:to]
			for i, x := range wide {
				narrow[i] = Narrow(x)
			}
			p.numbers.giveBack()
		}
	}
	p.frame = nil
	passes.Put(p)
}

// Narrow is [fraud.Narrow] with one NaN, since processors differ in those that they make.
func Narrow(x float64) float32 {
	if math.IsNaN(x) {
		return fraud.Missing()
	}
	return fraud.Narrow(x)
}

// blockRows is few enough for a formula's working values to stay in the first cache.
const blockRows = 512

// A pass is one block of a frame's rows being worked on.
type pass struct {
	frame   *Frame
	from    int
	numbers stack[float64]
	texts   stack[string]
}

var passes = sync.Pool{New: func() any { return new(pass) }}

// A stack lends room for a block's values.
type stack[T float64 | string] struct {
	blocks []*[blockRows]T
	lent   int
}

func (s *stack[T]) borrow(n int) []T {
	if s.lent == len(s.blocks) {
		s.blocks = append(s.blocks, new([blockRows]T))
	}
	s.lent++
	return s.blocks[s.lent-1][:n]
}

func (s *stack[T]) giveBack() { s.lent-- }
