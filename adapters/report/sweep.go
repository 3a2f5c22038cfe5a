package report

import (
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/fraudd/fraudd/core/training"
)

// Sweep writes the standings as a table, with a column for each setting that varies.
func Sweep(w io.Writer, plan *training.Plan, settings []string, standings []training.Standing) error {
	hasRules := slices.ContainsFunc(standings, func(s training.Standing) bool { return s.Rules != nil })
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "rank\t%s\tPR-AUC\tlog loss\t", strings.Join(settings, "\t"))
	if hasRules {
		fmt.Fprint(table, "rules' F1\trules\tconditions\tmerit\t")
	}
	fmt.Fprintln(table, "parameters")
	for i, s := range standings {
		rank := fmt.Sprint(i + 1)
		if s.Failed {
			rank = "-"
		}
		if s.Present {
			rank += "*"
		}
		fmt.Fprintf(table, "%s\t%s\t%s\n", rank, strings.Join(s.Values, "\t"), resultCells(s, hasRules))
	}
	fmt.Fprintf(table, "\n* the present settings\nJudged on %s.\n", validationRows(plan))
	if hasRules {
		fmt.Fprintf(table, "Merit is PR-AUC + the rules' F1 − %v for each condition.\n", training.ConditionCost)
	}
	return table.Flush()
}

func resultCells(s training.Standing, hasRules bool) string {
	switch {
	case s.Unsettled:
		return "not finished: " + s.Cause
	case s.Failed:
		return "failed: " + s.Cause
	}
	cells := fmt.Sprintf("%.4f\t%.6f\t", s.PRAUC, s.LogLoss)
	if s.Rules != nil {
		cells += fmt.Sprintf("%.4f\t%d\t%d\t%.4f\t", s.Rules.F1, s.Rules.Count, s.Rules.Conditions, s.Merit())
	} else if hasRules {
		cells += fmt.Sprintf("-\t-\t-\t%.4f\t", s.Merit())
	}
	if s.Parameters == 0 {
		return cells + "-"
	}
	return cells + fmt.Sprint(s.Parameters)
}

func validationRows(plan *training.Plan) string {
	rows, classes := plan.Split.Validation, plan.Schema.Classes
	if !classes.AboutFraud() {
		return fmt.Sprintf("%d validation rows, by the mean of each class's PR-AUC", len(rows))
	}
	frauds := 0
	for _, row := range rows {
		if int(plan.Labels.Of[row]) == len(classes)-1 {
			frauds++
		}
	}
	return fmt.Sprintf("%d validation rows with %d frauds", len(rows), frauds)
}
