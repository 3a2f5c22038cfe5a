package config

import (
	"encoding/json"
	"math"
	"slices"
	"strconv"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// literals turns HCL into the types that JSON decodes to, and notes the place of
// every part. It computes nothing, so that 2026-01-31 is not taken for 1994.
type literals struct {
	source   []byte
	places   places
	problems *Problems
	// subject starts each message, as in `scorer "house"`.
	subject string
}

func placeOf(r hcl.Range) Place { return Place{r.Filename, r.Start.Line, r.Start.Column} }

func (r literals) complain(at hcl.Range, format string, args ...any) {
	r.problems.add(placeOf(at), "%s: "+format, append([]any{r.subject}, args...)...)
}

// entry is a name with a value: an attribute, a nested block or part of an object.
type entry struct {
	name string
	at   hcl.Range
	// value is an expression or a block.
	value hclsyntax.Node
}

// entriesOf returns what a body holds, in the order written.
func entriesOf(body *hclsyntax.Body) []entry {
	var entries []entry
	for _, a := range body.Attributes {
		entries = append(entries, entry{a.Name, a.NameRange, a.Expr})
	}
	for _, b := range body.Blocks {
		entries = append(entries, entry{b.Type, b.TypeRange, b})
	}
	slices.SortFunc(entries, func(a, b entry) int { return a.at.Start.Byte - b.at.Start.Byte })
	return entries
}

// distinct reports and drops the entries whose names came before.
func (r literals) distinct(entries []entry) []entry {
	lines := map[string]int{}
	return slices.DeleteFunc(entries, func(e entry) bool {
		line, seen := lines[e.name]
		if seen {
			r.complain(e.at, "%q is already set on line %d; keep one of them", e.name, line)
		} else {
			lines[e.name] = e.at.Start.Line
		}
		return seen
	})
}

// read returns the value under key, or reports why there is none.
func (r literals) read(key string, node hclsyntax.Node) (value any, ok bool) {
	if len(key) > maxKey {
		r.complain(node.Range(), "%v", errLongKey)
		return nil, false
	}
	switch node := node.(type) {
	case *hclsyntax.Block:
		if len(node.Labels) > 0 {
			r.complain(node.LabelRanges[0], "a nested block takes no name; write %s { ... }", node.Type)
			return nil, false
		}
		return r.object(key, entriesOf(node.Body)), true
	case *hclsyntax.ObjectConsExpr:
		return r.object(key, r.items(node)), true
	case *hclsyntax.TupleConsExpr:
		return r.list(key, node)
	}
	return r.scalar(node)
}

// object leaves out the entries that it cannot read, so that the rest are checked.
func (r literals) object(key string, entries []entry) map[string]any {
	object := map[string]any{}
	for _, e := range r.distinct(entries) {
		r.places[join(key, e.name)] = placeOf(e.at)
		if value, ok := r.read(join(key, e.name), e.value); ok {
			object[e.name] = value
		}
	}
	return object
}

func (r literals) items(object *hclsyntax.ObjectConsExpr) []entry {
	var entries []entry
	for _, item := range object.Items {
		name, ok := nameOf(item.KeyExpr)
		if !ok {
			r.needsQuotes(item.KeyExpr)
			continue
		}
		entries = append(entries, entry{name, item.KeyExpr.Range(), item.ValueExpr})
	}
	return entries
}

// nameOf reads an object's key, which is a word or plain text.
func nameOf(key hclsyntax.Expression) (name string, ok bool) {
	if word := hcl.ExprAsKeyword(key); word != "" {
		return word, true
	}
	if v, ok := constant(key.(*hclsyntax.ObjectConsKeyExpr).Wrapped); ok && v.Type() == cty.String {
		return v.AsString(), true
	}
	return "", false
}

func (r literals) list(key string, tuple *hclsyntax.TupleConsExpr) (items []any, ok bool) {
	items, ok = []any{}, true
	for i, expr := range tuple.Exprs {
		itemKey := join(key, strconv.Itoa(i))
		r.places[itemKey] = placeOf(expr.Range())
		item, itemOK := r.read(itemKey, expr)
		items, ok = append(items, item), ok && itemOK
	}
	return items, ok
}

func (r literals) scalar(node hclsyntax.Node) (value any, ok bool) {
	switch node := node.(type) {
	case *hclsyntax.TemplateExpr, *hclsyntax.TemplateWrapExpr:
		if v, ok := constant(node); ok {
			return v.AsString(), true
		}
		r.complain(node.Range(), `nothing is substituted in text; write the value itself, or "$${" and "%%%%{" for those very characters`)
		return nil, false
	}
	v, ok := constant(node)
	switch {
	case !ok:
		r.needsQuotes(node)
		return nil, false
	case v.IsNull():
		return nil, true
	case v.Type() == cty.Bool:
		return v.True(), true
	}
	exact := v.AsBigFloat()
	rounded, _ := exact.Float64()
	switch {
	case math.IsInf(rounded, 0):
		r.complain(node.Range(), "the number is too large; use one below 1e308")
		return nil, false
	case exact.IsInt():
		return json.Number(exact.Text('f', 0)), true // a long id keeps every digit
	}
	return json.Number(strconv.FormatFloat(rounded, 'g', -1, 64)), true
}

// constant returns the value of plain text, a number, a truth value or null.
func constant(node hclsyntax.Node) (cty.Value, bool) {
	var expr hclsyntax.Expression
	var parts []hclsyntax.Expression
	switch node := node.(type) {
	case *hclsyntax.LiteralValueExpr:
		expr = node
	case *hclsyntax.UnaryOpExpr:
		expr, parts = node, []hclsyntax.Expression{node.Val}
	case *hclsyntax.TemplateExpr:
		expr, parts = node, node.Parts
	default:
		return cty.NilVal, false
	}
	for _, part := range parts {
		literal, plain := part.(*hclsyntax.LiteralValueExpr)
		// To write out "a${1e999999999}" would take hours.
		if _, inText := node.(*hclsyntax.TemplateExpr); !plain || inText && literal.Val.Type() != cty.String {
			return cty.NilVal, false
		}
	}
	v, diags := expr.Value(nil)
	return v, !diags.HasErrors() && v.IsKnown()
}

func (r literals) needsQuotes(node hclsyntax.Node) {
	written := node.Range().SliceBytes(r.source)
	r.complain(node.Range(), "only plain values are allowed; if this is text, put it in quotes: %q", written)
}
