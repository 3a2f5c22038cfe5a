package formula_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/expr-lang/expr"

	"github.com/fraudd/fraudd/core/formula"
	"github.com/fraudd/fraudd/core/fuzztest"
)

// scope knows the columns of a frame by their names.
type scope struct {
	formula.Lists
	formula.Frame
	columns map[string]formula.Column
}

func (s *scope) Column(name string) (formula.Column, error) {
	column, ok := s.columns[name]
	if !ok {
		return column, fmt.Errorf("unknown name %q", name)
	}
	return column, nil
}

func (s *scope) add(name string, column formula.Column, values formula.Values) {
	column.Index = len(s.Columns)
	s.columns[name], s.Columns = column, append(s.Columns, values)
}

func (s *scope) fill(f *formula.Formula, numbers formula.Kind) (out formula.Values) {
	f.Fill(&s.Frame, &out, f.Column(numbers).Kind)
	return out
}

// oneRow has a known and a missing value of each sort.
func oneRow() *scope {
	s := &scope{Lists: formula.Lists{"blocked": {"web", "gb"}, "empty": nil}, Frame: formula.Frame{N: 1}, columns: map[string]formula.Column{}}
	for name, x := range map[string]float64{"amount": 0.1, "big": 1<<24 + 1, "gone": math.NaN()} {
		s.add(name, formula.Column{Kind: formula.Exact}, formula.Values{Exact: []float64{x}})
	}
	s.add("ratio", formula.Column{}, formula.Values{Numbers: []float32{0.1}})
	s.add("maybe", formula.Column{Truth: true}, formula.Values{Numbers: []float32{float32(math.NaN())}})
	for name, text := range map[string]string{"channel": "web", "blank": "", "attributes.a b": "Zoë"} {
		s.add(name, formula.Column{Kind: formula.Text}, formula.Values{Texts: []string{text}})
	}
	s.add("country", formula.Column{Kind: formula.Text, Spellings: func(s string) []string { return []string{strings.ToUpper(s)} }}, formula.Values{Texts: []string{"GB"}})
	return s
}

// meanings holds expressions over oneRow by what they come to.
var meanings = map[string][]string{
	"1": {
		"maybe || true", "true or maybe", "gone == nil", "nil == gone", "amount != nil", "nil == nil", "maybe == nil", "maybe ?? true",
		"gone ?? gone ?? 1", "(1 / 0) ?? 1", "(1e308 * 10) ?? 1", "(1e308 + 1e308) == nil", "(-1e308 - 1e308) == nil", "true ? 1 : gone", "true + false",
		"ratio == 0.1", "amount == ratio", "ratio <= 0.1", "-ratio == -0.1", "ratio * 3 == 0.3", "ratio in [0.1, 2]", "(gone ?? ratio) == 0.1",
		"(true ? ratio : 1) == 0.1", "big > 16777216", "0 < amount < 1", "pi > 3.14 && pi < 3.15", "1 in [gone, 1]", "gone in [nil]",
		`blank == nil`, `blank == ""`, `blank != "web"`, `blank not in blocked`, `blank in ["a", nil]`, `channel in blocked`, `channel in ["a", channel]`,
		`channel matches "^w.b$"`, `channel not contains "x"`, `len(attributes["a b"]) == 3`, `$env["attributes.a b"] endsWith "ë"`,
		`country == "gb"`, `"gb" == country`, `country in blocked`, `country in ["fr", "gb"]`, `(country ?? "fr") == "gb"`,
		`(blank ?? country) == "gb"`, `(false ? nil : country) == "gb"`,
		`country startsWith "g"`, `country endsWith "b"`, `country contains "gB"`, `country matches "^g\\w$"`, `"fr gb" contains country`,
	},
	"0": {
		"maybe && false", "false and maybe", "amount == nil", "gone != nil", "0 ?? 1", "false ?? true", "ratio > 0.1", "ratio < 0.1", "big == 16777216",
		"amount * 3 == 0.3", "amount in []", "channel in empty", `channel == "WEB"`, `country != "gb"`, "blank in blocked", "len(blank)",
		`country startsWith "b"`, `country matches "^g\\W$"`, `channel startsWith "W"`, `channel matches "W"`,
	},
	"NaN": {
		"nil", "maybe && true", "true && maybe", "maybe || false", "false || maybe", "!maybe", "!(gone > 1)", "gone == gone", "gone != 1", "gone * 0", "gone ** 0",
		"max(gone, 1)", "min(1, 2, gone)", "1 / 0", "0 / 0", "1 % 0", "log(0)", "sqrt(-1)", "exp(1000)", "1e308 * 10", "1e308 * 10 > 1",
		"maybe ? 1 : 1", "true ? nil : 1", "true ? nil : nil", "nil ?? nil", "gone in [1]", "2 not in [1, gone]",
	},
	"web": {`blank ?? channel`, `channel ?? "x"`, `nil ?? channel`, `lower("WEB")`, `amount > 1 ? "x" : channel`},
	"":    {`maybe ? "a" : "b"`, `true ? nil : "b"`, `upper(blank)`},
}

func TestMeanings(t *testing.T) {
	s := oneRow()
	for want, sources := range meanings {
		for _, source := range sources {
			f, err := formula.Compile(source, s)
			if err != nil {
				t.Errorf("%s: %v", source, err)
				continue
			}
			out := s.fill(f, formula.Exact)
			got := strings.Join(out.Texts, "")
			if out.Exact != nil {
				got = fmt.Sprint(out.Exact[0])
			}
			if got != want {
				t.Errorf("%s is %q, want %q", source, got, want)
			}
		}
	}
}

func TestNumbersSaturateAndHaveOneNaN(t *testing.T) {
	s, missing := oneRow(), formula.Narrow(math.NaN())
	for source, want := range map[string]float32{"1e300": math.MaxFloat32, "-1e300": -math.MaxFloat32, "0 / 0": missing, "-gone": missing} {
		f, err := formula.Compile(source, s)
		if err != nil {
			t.Fatal(err)
		}
		if got := s.fill(f, formula.Number).Numbers[0]; math.Float32bits(got) != math.Float32bits(want) {
			t.Errorf("%s has the bits %x, want %x", source, math.Float32bits(got), math.Float32bits(want))
		}
	}
}

var mistakes = map[string]string{
	"amount >":                "at character 8: unexpected token",
	"amont > 1":               `unknown name "amont"`,
	"amount":                  "it is a number, not true or false",
	"nil":                     "it is nil, not true or false",
	"amount && true":          "`amount` is a number, where true or false is needed",
	"!channel":                "`channel` is text, where true or false is needed",
	"amount ? true : false":   "`amount` is a number, where true or false is needed",
	`channel + "x" == "y"`:    "`channel` is text, where a number is needed",
	"channel == 5411":         "`channel` is text and `5411` is a number; text goes in quotes",
	`amount in [1, "2"]`:      "text goes in quotes",
	`channel < "x"`:           "only numbers have an order",
	"amount < nil":            "only numbers have an order",
	"amount in 1..3":          "after in, name a list or write one out",
	"1..3":                    "the operator .. cannot be used here",
	"[1]":                     "cannot be used here; an expression has names",
	"amount in blocked":       "`amount` is a number, where text is needed",
	"channel in bloked":       `unknown list "bloked"; did you mean "blocked"?`,
	"channel in watchlist":    "declare it in a list block",
	"channel matches channel": "matches takes a pattern in quotes",
	`channel matches "("`:     "missing closing )",
	"sqr(2) > 1":              `unknown function "sqr"; did you mean "sqrt"?`,
	"now() > 1":               `unknown function "now"; the functions are abs, `,
	"log(1, 2) > 1":           "log takes one argument",
	"max(1) > 1":              "max takes two or more arguments",
	"max(1, channel) > 1":     "`channel` is text, where a number is needed",
}

func TestMistakes(t *testing.T) {
	for source, want := range mistakes {
		if _, err := formula.Condition(source, oneRow()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", source, err, want)
		}
	}
}

// grammar expands N to a number, B to a truth and T to a text. Each starts with three leaves.
var grammar = map[rune][]string{
	'N': {"x", "y", "2.5", "(N + N)", "(N - N)", "N * N", "(N - N * N)", "(N / (1 + abs(N)))", "(-N)", "(N) ** 2", "min(N, N)", "max(N, N, N)", "floor(N)", "ceil(N)", "round(N)", "(B ? N : N)", "(0.5 * len(T))"},
	'B': {"b", "true", "false", "(N < N)", "(N <= N)", "(N > N)", "(N >= N)", "(N == N)", "(N != N)", "B && B", "B || B", "(not B)", "(T == T)", "(T != T)",
		"(T contains T)", "(T startsWith T)", "(T endsWith T)", `(T matches "^a.?$")`, `(T in ["a", T])`, "(N not in [N, 1.0])", "(T in list)", "((B) == (B))"},
	'T': {"s", "u", `"ab"`, "lower(T)", "upper(T)", "(B ? T : T)"},
}

func expand(r *rand.Rand, symbol rune, depth int) string {
	forms := grammar[symbol]
	if forms == nil {
		return string(symbol)
	} else if depth == 0 {
		forms = forms[:3]
	}
	var out strings.Builder
	for _, part := range forms[r.IntN(len(forms))] {
		out.WriteString(expand(r, part, depth-1))
	}
	return out.String()
}

func TestAgreesWithExpr(t *testing.T) {
	// The rows repeat with a period that no block's length is a multiple of.
	const rows, period = 1100, 13
	r := rand.New(rand.NewPCG(1, 2))
	s := &scope{Lists: formula.Lists{"list": {"a", "AB"}}, Frame: formula.Frame{N: rows}, columns: map[string]formula.Column{}}
	var x, y, b, first, second formula.Values
	var envs []map[string]any
	words := []string{"a", "ab", "AB", "bé"}
	for i := range rows {
		if i < period {
			envs = append(envs, map[string]any{
				"x": float64(r.IntN(9)-4) / 2, "y": r.NormFloat64(), "b": i%2 == 1, "s": words[r.IntN(4)], "u": words[r.IntN(4)], "list": s.Lists["list"],
			})
		}
		env := envs[i%period]
		x.Exact, y.Exact, b.Numbers = append(x.Exact, env["x"].(float64)), append(y.Exact, env["y"].(float64)), append(b.Numbers, float32(i%period%2))
		first.Texts, second.Texts = append(first.Texts, env["s"].(string)), append(second.Texts, env["u"].(string))
	}
	s.add("x", formula.Column{Kind: formula.Exact}, x)
	s.add("y", formula.Column{Kind: formula.Exact}, y)
	s.add("b", formula.Column{Truth: true}, b)
	s.add("s", formula.Column{Kind: formula.Text}, first)
	s.add("u", formula.Column{Kind: formula.Text}, second)

	for i := range 900 {
		source := expand(r, rune("NBT"[i%3]), 1+r.IntN(4))
		f, err := formula.Compile(source, s)
		program, errExpr := expr.Compile(source)
		if err != nil || errExpr != nil {
			t.Fatalf("%s: %v, and from expr %v", source, err, errExpr)
		}
		out := s.fill(f, formula.Exact)
		for k, env := range envs {
			want, err := expr.Run(program, env)
			for row := k; row < rows; row += period {
				var got any
				switch column := f.Column(formula.Exact); {
				case column.Kind == formula.Text:
					got = out.Texts[row]
				case column.Truth:
					got = out.Exact[row] == 1
				default:
					got = out.Exact[row]
				}
				if got != want || err != nil {
					t.Fatalf("%s on row %d, %v: got %v, want %v, %v", source, row, env, got, want, err)
				}
			}
		}
		var part formula.Values
		if f.Fill(s.Slice(500, rows), &part, f.Column(formula.Exact).Kind); out.Exact != nil && !slices.Equal(part.Exact, out.Exact[500:]) {
			t.Fatalf("%s differs on a slice of the frame", source)
		}
	}
}

func FuzzFormula(f *testing.F) {
	for source := range mistakes {
		f.Add(source)
	}
	for _, sources := range meanings {
		for _, source := range sources {
			f.Add(source)
		}
	}
	s := oneRow()
	f.Fuzz(func(t *testing.T, source string) {
		fuzztest.Budget(t, 128<<20+20_000*len(source)) // for the most parts, and patterns that repeat theirs 1,000 times
		if compiled, err := formula.Compile(source, s); err == nil {
			if out := s.fill(compiled, formula.Exact); out.Exact != nil && math.IsInf(out.Exact[0], 0) {
				t.Errorf("%s is infinite", source)
			}
		}
	})
}
