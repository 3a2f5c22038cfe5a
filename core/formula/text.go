package formula

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"

	"github.com/fraudd/fraudd/core/name"
)

var textTests = map[string]func(s, part string) bool{
	"contains": strings.Contains, "startsWith": strings.HasPrefix, "endsWith": strings.HasSuffix,
}

// measure makes a number of each text of a term.
func (t term) measure(result sort, f func(string) float64) term {
	return term{sort: result, numbers: func(p *pass, out []float64) {
		texts := p.texts.borrow(len(out))
		t.texts(p, texts)
		for i, s := range texts {
			out[i] = f(s)
		}
		p.texts.giveBack()
	}}
}

func (t term) test(holds func(string) bool) term {
	return t.measure(truth, func(s string) float64 { return bit(holds(s)) })
}

// among tests for any of the words, however the term's column spells them. It refuses a word
// that the column cannot have.
func (t term) among(words []string) (term, error) {
	set := make(map[string]struct{}, len(words))
	for _, word := range words {
		if t.only != nil && !slices.Contains(t.only, word) {
			return term{}, fmt.Errorf("%.40q is not one of %s%s", word, strings.Join(t.only, ", "), name.DidYouMean(word, t.only))
		}
		if set[word] = struct{}{}; t.spellings != nil {
			for _, spelt := range t.spellings(word) {
				set[spelt] = struct{}{}
			}
		}
	}
	return t.test(func(s string) bool { _, ok := set[s]; return ok }), nil
}

func equalTexts(n *ast.BinaryNode, a, b term) (term, error) {
	if word, ok := n.Right.(*ast.StringNode); ok {
		return a.among([]string{word.Value})
	} else if word, ok := n.Left.(*ast.StringNode); ok {
		return b.among([]string{word.Value})
	}
	return testPairs(a, b, func(x, y string) bool { return x == y }), nil
}

func testPairs(a, b term, holds func(x, y string) bool) term {
	return term{sort: truth, numbers: func(p *pass, out []float64) {
		left, right := p.texts.borrow(len(out)), p.texts.borrow(len(out))
		a.texts(p, left)
		b.texts(p, right)
		for i := range out {
			out[i] = bit(holds(left[i], right[i]))
		}
		p.texts.giveBack()
		p.texts.giveBack()
	}}
}

// inCapitals reports whether the term's column spells every text so.
func (t term) inCapitals() bool { return t.spellings != nil && slices.Contains(t.spellings("a"), "A") }

func (c compiler) testText(n *ast.BinaryNode) (term, error) {
	a, errLeft := c.expect(text, n.Left)
	b, errRight := c.expect(text, n.Right)
	if err := cmp.Or(errLeft, errRight); err != nil {
		return term{}, err
	}
	word, quoted := n.Right.(*ast.StringNode)
	if !quoted {
		if n.Operator == "matches" {
			return term{}, fmt.Errorf("%s: matches takes a pattern in quotes", shown(n))
		}
		if upper := ofText(strings.ToUpper).one; a.inCapitals() || b.inCapitals() {
			a, b = upper(a), upper(b)
		}
		return testPairs(a, b, textTests[n.Operator]), nil
	}
	holds, err := textTest(n.Operator, word.Value, a.inCapitals())
	if err == nil && a.only != nil && !slices.ContainsFunc(a.only, holds) {
		err = fmt.Errorf("%s holds for none of %s", shown(n), strings.Join(a.only, ", "))
	}
	return a.test(holds), err
}

// textTest returns an operator with its right side filled in.
func textTest(operator, right string, inCapitals bool) (func(string) bool, error) {
	if test := textTests[operator]; test != nil {
		if inCapitals {
			right = strings.ToUpper(right)
		}
		return func(s string) bool { return test(s, right) }, nil
	}
	if inCapitals {
		right = "(?i)" + right
	}
	pattern, err := regexp.Compile(right)
	if err != nil {
		return nil, err
	}
	return pattern.MatchString, nil
}

// in tests text against a named list, or anything against one that is written out.
func (c compiler) in(n *ast.BinaryNode) (term, error) {
	if list, ok := nameOf(n.Right); ok {
		t, errLeft := c.expect(text, n.Left)
		words, errList := c.List(list)
		listed, err := t.among(words)
		return listed, cmp.Or(errLeft, errList, err)
	}
	items, ok := n.Right.(*ast.ArrayNode)
	if !ok {
		return term{}, fmt.Errorf(`%s: after in, name a list or write one out, as in ["a", "b"]`, shown(n))
	}
	t, err := c.compile(n.Left)
	if err != nil {
		return term{}, err
	}
	found, words := term{sort: truth, numbers: repeat(0.0)}, []string(nil)
	for _, item := range items.Nodes {
		if word, ok := item.(*ast.StringNode); ok && t.sort == text {
			words = append(words, word.Value)
			continue
		}
		equal, err := c.compare(&ast.BinaryNode{Operator: "==", Left: n.Left, Right: item})
		if err != nil {
			return term{}, err
		}
		found = combine(truth, logic["||"], found, equal)
	}
	if words == nil {
		return found, nil
	}
	listed, err := t.among(words)
	return combine(truth, logic["||"], found, listed), err
}
