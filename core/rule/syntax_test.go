package rule_test

import (
	"strconv"
	"strings"
	"testing"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/rule"
)

func TestConditionsInEachSyntax(t *testing.T) {
	word := func(text string, above bool, cut float32, zeroIfMissing bool) rule.Condition {
		return rule.Condition{Input: "to", Above: above, Cut: cut, Word: &rule.Word{Text: text, ZeroIfMissing: zeroIfMissing}}
	}
	for _, tc := range []struct {
		condition        rule.Condition
		plain, expr, sql string
	}{
		{rule.Condition{Input: "V14", Cut: -3.2}, `V14 < -3.2`, `V14 < -3.2`, `"V14" < -3.2`},
		{rule.Condition{Input: "sum", Above: true, Cut: 1500000}, `sum > 1500000`, `sum > 1500000`, `"sum" > 1500000`},
		{rule.Condition{Input: "x", Cut: 3e30}, `x < 3e+30`, `x < 3e+30`, `"x" < 3e+30`},
		{rule.Condition{Input: "in", Cut: 1}, `in < 1`, `$env["in"] < 1`, `"in" < 1`},
		{rule.Condition{Input: "AND", Cut: 1}, `"AND" < 1`, `AND < 1`, `"AND" < 1`},
		{rule.Condition{Input: "a \"b\"\n", Cut: 1}, `"a \"b\"\n" < 1`, `$env["a \"b\"\n"] < 1`, "\"a \"\"b\"\"\n\" < 1"},
		{word("O'Hare", true, 0.5, false), `to = "O'Hare"`, `to == "O'Hare"`, `COALESCE("to", '') = 'O''Hare'`},
		{word("DE", false, 0.5, true), `to ≠ "DE"`, `to != "DE"`, `COALESCE("to", '') <> 'DE'`},
		{word("DE", false, 0.5, false), `to ≠ "DE" AND to ≠ ""`, `to != "DE" && to != ""`, `COALESCE("to", '') <> 'DE' AND COALESCE("to", '') <> ''`},
		{word("", true, 0.5, true), `to = ""`, `to == ""`, `COALESCE("to", '') = ''`},
		{word("DE", true, 1, false), `FALSE`, `false`, `1 = 0`},
		{word("DE", true, -1, false), `to ≠ ""`, `to != ""`, `COALESCE("to", '') <> ''`},
		{word("DE", false, 2, true), `1 = 1`, `1 == 1`, `1 = 1`},
	} {
		got := [...]string{rule.Plain.Condition(tc.condition), rule.Expr.Condition(tc.condition), rule.SQL.Condition(tc.condition)}
		if want := [...]string{tc.plain, tc.expr, tc.sql}; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestALargeCutSplitsWholeNumbersAsItsFloat32Does(t *testing.T) {
	for _, cut := range []float32{1 << 24, -1 << 24, 16777218, 1700002304, 1700002432, -3e9, 1 << 40} {
		for _, above := range []bool{false, true} {
			text := rule.SQL.Condition(rule.Condition{Input: "x", Above: above, Cut: cut})
			printed, err := strconv.ParseFloat(strings.Fields(text)[2], 64)
			if err != nil || float32(printed) != cut {
				t.Fatalf("%s does not read back as %v", text, cut)
			}
			for x := printed - 3; x <= printed+3; x++ {
				if served := (fraud.Condition{Above: above, Cut: cut}).Holds(float32(x)); served != (above && x > printed || !above && x < printed) {
					t.Errorf("%s is served as %v for %.0f", text, served, x)
				}
			}
		}
	}
}

func TestARuleSaysNothingTwice(t *testing.T) {
	not := func(word string) rule.Condition {
		return rule.Condition{Input: "to", Cut: 0.5, Word: &rule.Word{Text: word}}
	}
	if got := rule.Expr.When(rule.Rule{Conditions: []rule.Condition{not("a"), not("b")}}); got != `to != "a" && to != "" && to != "b"` {
		t.Error(got)
	}
}
