package report

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/fraudd/fraudd/core/deciding"
	"github.com/fraudd/fraudd/core/fraud"
)

// Backtest writes what the policy would have done, beside what the old one would if there is one,
// and then how each trial did.
func Backtest(w io.Writer, b *deciding.Backtest, trials ...deciding.Comparison) error {
	err := sides(w, b, "With its rules and its mode", "new", "old")
	for _, c := range trials {
		kind, other := "shadow", "live"
		if c.Challenger {
			kind, other = "challenger", fraud.Champion
		}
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
	line := func(title string, decimals int, of func(*deciding.Side) float64) {
		if fmt.Fprintf(table, "%s\t%.*f", title, decimals, of(b.New)); b.Old != nil {
			fmt.Fprintf(table, "\t%.*f\t%+.*f", decimals, of(b.Old), decimals, of(b.New)-of(b.Old))
		}
		fmt.Fprintln(table)
	}
	tally := func(title string, of func(*deciding.Side) deciding.Tally) {
		line(title, 0, func(s *deciding.Side) float64 { return float64(of(s).Payments) })
		currencies := maps.Clone(of(b.New).Money)
		if b.Old != nil {
			maps.Copy(currencies, of(b.Old).Money)
		}
		for _, currency := range slices.Sorted(maps.Keys(currencies)) {
			line("  money "+strings.Trim(strconv.Quote(currency), `"`), 2, func(s *deciding.Side) float64 { return of(s).Money[currency] })
		}
	}
	tally("frauds stopped", func(s *deciding.Side) deciding.Tally { return s.FraudsStopped })
	tally("frauds sent to review", func(s *deciding.Side) deciding.Tally { return s.FraudsReviewed })
	tally("frauds missed", func(s *deciding.Side) deciding.Tally { return s.FraudsMissed })
	tally("good payments stopped", func(s *deciding.Side) deciding.Tally { return s.GoodStopped })
	line("good customers stopped", 0, func(s *deciding.Side) float64 { return float64(s.GoodCustomersStopped) })
	line("reviews", 0, func(s *deciding.Side) float64 { return float64(s.Reviews) })
	line("reviews a day", 1, func(s *deciding.Side) float64 { return float64(s.Reviews) / float64(b.Days) })
	line("PR-AUC of the score", 4, func(s *deciding.Side) float64 { return s.PRAUC })
	line(fmt.Sprint("card precision at ", b.TopK), 4, func(s *deciding.Side) float64 { return s.CardPrecision })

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
