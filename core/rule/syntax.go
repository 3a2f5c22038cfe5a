package rule

import (
	"math"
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
	var parts []string
	for _, c := range r.Conditions {
		for _, part := range s.comparisons(c) {
			if !slices.Contains(parts, part) {
				parts = append(parts, part)
			}
		}
	}
	return strings.Join(parts, s.and)
}

// Condition writes one condition. Its cut reads back as the float32 that is compared.
func (s Syntax) Condition(c Condition) string { return strings.Join(s.comparisons(c), s.and) }

func (s Syntax) comparisons(c Condition) []string {
	if c.Word != nil {
		return s.onWord(c)
	}
	comparison := " < "
	if c.Above {
		comparison = " > "
	}
	return []string{s.number(c.Input) + comparison + formatCut(c)}
}

// formatCut gives an exponent only to what is huge or tiny.
//
// From 2²⁴ on, many whole numbers are one float32. It then gives the last of those on the
// side where the condition fails, so a reader who keeps every digit gets the same answers.
func formatCut(c Condition) string {
	switch size := max(c.Cut, -c.Cut); {
	case size >= 1e15 || size < 1e-6:
		return strconv.FormatFloat(float64(c.Cut), 'g', -1, 32)
	case size < 1<<24:
		return strconv.FormatFloat(float64(c.Cut), 'f', -1, 32)
	}
	side := -1.0
	if c.Above {
		side = 1
	}
	next := math.Nextafter32(c.Cut, float32(math.Inf(int(side))))
	last := math.Round((float64(c.Cut) + float64(next)) / 2)
	if float32(last) != c.Cut {
		last -= side
	}
	return strconv.FormatFloat(last, 'f', 0, 64)
}

// onWord says of a category what the cut says of a word's column.
func (s Syntax) onWord(c Condition) []string {
	compare := func(comparison, word string) string {
		return s.category(c.Input) + " " + comparison + " " + s.word(word)
	}
	cut := fraud.Condition{Above: c.Above, Cut: c.Cut}
	forWord, forOthers := cut.Holds(1), cut.Holds(0)
	switch {
	case !forWord && !forOthers:
		return []string{s.never}
	case !forOthers:
		return []string{compare(s.equal, c.Word.Text)}
	}
	var parts []string
	if !forWord {
		parts = append(parts, compare(s.unequal, c.Word.Text))
	}
	if !c.Word.ZeroIfMissing && c.Word.Text != "" {
		parts = append(parts, compare(s.unequal, ""))
	}
	if parts == nil {
		return []string{"1 " + s.equal + " 1"}
	}
	return parts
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
