package report

import (
	"cmp"
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/fraudd/fraudd/core/deciding"
)

// Backtest writes what the policy would have done, beside what the old one would if there is one,
// and then how each trial did.
func Backtest(w io.Writer, b *deciding.Backtest, trials ...deciding.Comparison) error {
	err := sides(w, b, "With its rules and its mode", "new", "old")
	for _, c := range trials {
		kind, other := c.Sides()
		err = cmp.Or(err, sides(w, c.Backtest, fmt.Sprintf("The %s %q, as recorded", kind, c.Name), kind, other))
	}
	return err
}

func sides(w io.Writer, b *deciding.Backtest, title, fresh, old string) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "\n%s, on %d payments with %d frauds over %d days:\n\n", title, b.Payments, b.Frauds.Payments, b.Days)
	if b.Old != nil {
		fmt.Fprintf(table, "\t%s\t%s\tchange\n", fresh, old)
	}
	for _, line := range b.Lines() {
		title := line.Title
		if line.IsMoney {
			title = "  money " + strings.Trim(strconv.Quote(title), `"`)
		}
		if fmt.Fprintf(table, "%s\t%.*f", title, line.Decimals, line.New); b.Old != nil {
			fmt.Fprintf(table, "\t%.*f\t%+.*f", line.Decimals, line.Old, line.Decimals, line.New-line.Old)
		}
		fmt.Fprintln(table)
	}

	if ruleHits(table, "rule", b.New.Rules); b.Old == nil {
		return table.Flush()
	}
	if ruleHits(table, old+" rule", b.Old.Rules); b.Changes == nil {
		fmt.Fprint(table, "\nNo decision would change.\n")
	} else {
		fmt.Fprint(table, "\nwas\tbecomes\tfrauds\tgood payments\n")
	}
	for _, c := range b.Changes {
		fmt.Fprintf(table, "%s\t%s\t%d\t%d\n", c.From, c.To, c.Frauds, c.Good)
	}
	return table.Flush()
}

func ruleHits(w io.Writer, title string, rules []deciding.RuleHits) {
	if len(rules) > 0 {
		fmt.Fprintf(w, "\n%s\thits\tfrauds among them\n", title)
	}
	for _, r := range rules {
		fmt.Fprintf(w, "%s\t%d\t%d\n", r.Rule, r.Hits, r.Frauds)
	}
}
