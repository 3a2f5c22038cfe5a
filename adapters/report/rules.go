package report

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/rule"
)

// RuleFormats are the ways to write a book of rules, by name.
var RuleFormats = map[string]func(io.Writer, *rule.Book) error{
	"text": Rules,
	"json": rulesJSON,
	"hcl":  rulesHCL,
	"sql":  rulesSQL,
}

// Rules writes a book for people to read.
func Rules(w io.Writer, book *rule.Book) error {
	var out strings.Builder
	for _, r := range book.Rules {
		fmt.Fprintln(&out, ruleFigures(r))
		keyword := "IF  "
		for _, c := range r.Conditions {
			fmt.Fprintf(&out, "  %s %s\n", keyword, withSigma(c))
			keyword = "AND "
		}
		fmt.Fprintf(&out, "  THEN %s\n\n", fraud.Fraudulent)
	}
	_, err := fmt.Fprint(w, &out, bookFigures(book, ""))
	return err
}

func rulesHCL(w io.Writer, book *rule.Book) error {
	var out strings.Builder
	for _, r := range book.Rules {
		file := hclwrite.NewEmptyFile()
		block := file.Body().AppendNewBlock("rule", []string{r.Name}).Body()
		block.SetAttributeValue("when", cty.StringVal(rule.Expr.When(r)))
		block.SetAttributeValue("decision", cty.StringVal(string(fraud.Fraudulent)))
		fmt.Fprintf(&out, "\n%s%s", ruleComment(r, "# "), file.Bytes())
	}
	_, err := fmt.Fprint(w, bookFigures(book, "# "), &out)
	return err
}

func rulesSQL(w io.Writer, book *rule.Book) error {
	var clauses []string
	for _, r := range book.Rules {
		clauses = append(clauses, fmt.Sprintf("%s  (%s)", ruleComment(r, "  -- "), rule.SQL.When(r)))
	}
	if clauses == nil {
		clauses = []string{"  1 = 0"}
	}
	_, err := fmt.Fprintf(w, "%sSELECT * FROM payments WHERE\n%s;\n", bookFigures(book, "-- "), strings.Join(clauses, " OR\n"))
	return err
}

func rulesJSON(w io.Writer, book *rule.Book) error {
	type written struct {
		When string `json:"when"`
		rule.Rule
	}
	rules := make([]written, len(book.Rules))
	for i, r := range book.Rules {
		rules[i] = written{rule.Expr.When(r), r}
	}
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false) // every rule has a <, > or &
	return encoder.Encode(struct {
		Rules []written `json:"rules"`
		Alpha float32   `json:"alpha"`
		rule.Quality
	}{rules, book.Alpha, book.Quality})
}

func withSigma(c rule.Condition) string {
	return strings.TrimSpace(rule.Plain.Condition(c) + " " + c.InSigma())
}

func ruleFigures(r rule.Rule) string { return r.Name + ": " + strings.Join(r.Figures(), ", ") }

// ruleComment cannot be ended early by a name, since the plain syntax escapes line breaks.
func ruleComment(r rule.Rule, mark string) string {
	conditions := make([]string, len(r.Conditions))
	for i, c := range r.Conditions {
		conditions[i] = withSigma(c)
	}
	return mark + ruleFigures(r) + "\n" + mark + strings.Join(conditions, " AND ") + "\n"
}

// bookFigures returns lines that each start with mark.
func bookFigures(book *rule.Book, mark string) string {
	if len(book.Rules) == 0 {
		return mark + rule.NoRule + "\n"
	}
	q := book.Quality
	rows := fmt.Sprintf("On %d %s rows with %d frauds", q.Rows, q.MeasuredOn, q.Frauds)
	if q.LegitWeight != 1 {
		rows += fmt.Sprintf(", where each legitimate row counts %v times", q.LegitWeight)
	}
	return mark + strings.Join([]string{
		rows + ":",
		fmt.Sprintf("coverage    %.4f  of the frauds fire a rule, at a precision of %.4f and an F1 of %.4f", q.Coverage, q.Precision, q.F1),
		fmt.Sprintf("fidelity    %.4f  of the rows get the same answer from the rules and the network", q.Fidelity),
		fmt.Sprintf("  flagged   %.4f  of the rows that either of them flags do", q.FlaggedFidelity),
		fmt.Sprintf("simplicity  %-6.3g  inputs in a rule", q.Simplicity),
		fmt.Sprintf("α           %.4f  of the score is the network's, and the rest is the rules'", book.Alpha),
	}, "\n"+mark) + "\n"
}
