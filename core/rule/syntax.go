package rule

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/fraudd/fraudd/core/fraud"
)

// Syntax is a language that rules are written in. In each, a comparison with a
// missing number is false, and a missing text is "".
type Syntax struct {
	and, equal, unequal, never string
	// number and category write an input of that kind, and word a value of a category.
	number, category, word func(string) string
}

// The syntaxes.
var (
	// Plain is for people.
	Plain = Syntax{" AND ", "=", "≠", "FALSE", plainName, plainName, strconv.Quote}
	// Expr is the expression language of expr-lang.
	Expr = Syntax{" && ", "==", "!=", "false", exprName, exprName, strconv.Quote}
	// SQL is the standard's.
	SQL = Syntax{" AND ", "=", "<>", "1 = 0", sqlName, func(s string) string { return "COALESCE(" + sqlName(s) + ", '')" }, sqlText}
)

// Name writes the name of an input that is a number.
func (s Syntax) Name(input string) string { return s.number(input) }

// When writes the conditions of a rule.
func (s Syntax) When(r Rule) string {
	parts := make([]string, len(r.Conditions))
	for i, c := range r.Conditions {
		parts[i] = s.Condition(c)
	}
	return strings.Join(parts, s.and)
}

// Condition writes one condition. Its cut has the fewest digits that read back as the
// float32 that is compared.
func (s Syntax) Condition(c Condition) string {
	if c.Word != nil {
		return s.onWord(c)
	}
	comparison := " < "
	if c.Above {
		comparison = " > "
	}
	return s.number(c.Input) + comparison + formatCut(c.Cut)
}

// formatCut gives an exponent only to what is too large for an integer, or tiny.
func formatCut(cut float32) string {
	format := byte('f')
	if size := max(cut, -cut); size >= 1e15 || size < 1e-6 {
		format = 'g'
	}
	return strconv.FormatFloat(float64(cut), format, -1, 32)
}

// onWord says of a category what the cut says of a word's column.
func (s Syntax) onWord(c Condition) string {
	compare := func(comparison, word string) string {
		return s.category(c.Input) + " " + comparison + " " + s.word(word)
	}
	cut := fraud.Condition{Above: c.Above, Cut: c.Cut}
	forWord, forOthers := cut.Holds(1), cut.Holds(0)
	switch {
	case !forWord && !forOthers:
		return s.never
	case !forOthers:
		return compare(s.equal, c.Word.Text)
	}
	var parts []string
	if !forWord {
		parts = append(parts, compare(s.unequal, c.Word.Text))
	}
	if !c.Word.ZeroIfMissing && c.Word.Text != "" {
		parts = append(parts, compare(s.unequal, ""))
	}
	if parts == nil {
		return "1 " + s.equal + " 1"
	}
	return strings.Join(parts, s.and)
}

var identifier = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

// isBare reports whether a name can stand as it is, where the given words cannot.
func isBare(name string, reserved ...string) bool {
	return identifier.MatchString(name) && !slices.Contains(reserved, name)
}

func plainName(name string) string {
	if isBare(name, "IF", "AND", "THEN", "FALSE") {
		return name
	}
	return strconv.Quote(name)
}

func exprName(name string) string {
	if isBare(name, "and", "or", "not", "in", "let", "if", "else", "nil", "true", "false", "matches", "contains", "startsWith", "endsWith") {
		return name
	}
	return "$env[" + strconv.Quote(name) + "]"
}

func sqlName(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

func sqlText(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }
