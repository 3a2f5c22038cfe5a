package htmlreport

import (
	"fmt"

	"github.com/fraudd/fraudd/core/deciding"
)

func backtest(b *deciding.Backtest) section {
	s := section{
		Title:  "Backtest",
		Text:   []string{"What the policy would have decided, with its rules and its mode. These count the log's own rows, with no weights."},
		Tables: sides(b, "", "new", "old"),
	}
	if b.Old != nil {
		s.Text = append(s.Text, "If either model was trained on this very log, the rows that it learned from are left out.")
	}
	return s
}

func trials(all []deciding.Comparison) section {
	if len(all) == 0 {
		return section{}
	}
	s := section{Title: "Trials", Text: []string{"What each shadow and challenger decided, as the daemon recorded it, beside the live policy on the same payments."}}
	for _, c := range all {
		kind, other := c.Sides()
		s.Tables = append(s.Tables, sides(c.Backtest, "The "+kind+" "+c.Name+": ", kind, other)...)
	}
	return s
}

func sides(b *deciding.Backtest, title, fresh, old string) []table {
	figures := table{
		Title:  fmt.Sprintf("%s%s with %s, over %s", title, several(b.Payments, "payment"), several(b.Frauds.Payments, "fraud"), several(b.Days, "day")),
		Header: []string{"Figure", "this policy"},
	}
	if b.Old != nil {
		figures.Header = []string{"Figure", fresh, old, "change"}
	}
	for _, line := range b.Lines() {
		r := row{Name: line.Title, Cells: []string{number(line.New, line.Decimals)}}
		if line.IsMoney {
			r.Name, r.Style = moneyTitle("money", line.Title), indented
		}
		if b.Old != nil {
			r.Cells = append(r.Cells, number(line.Old, line.Decimals), signed(line.New-line.Old, line.Decimals))
		}
		figures.Rows = append(figures.Rows, r)
	}
	if b.Old == nil {
		return append([]table{figures}, ruleHits("Rules", b.New)...)
	}
	tables := []table{figures}
	if b.Changes != nil {
		changes := table{Title: "Decisions that change", Header: []string{"From " + old + " to " + fresh, "Frauds", "Good payments"}}
		for _, c := range b.Changes {
			changes.add(fmt.Sprintf("%s → %s", c.From, c.To), count(c.Frauds), count(c.Good))
		}
		tables = append(tables, changes)
	}
	return append(append(tables, ruleHits("Rules, "+fresh, b.New)...), ruleHits("Rules, "+old, b.Old)...)
}

func ruleHits(title string, side *deciding.Side) []table {
	if len(side.Rules) == 0 {
		return nil
	}
	t := table{Title: title, Header: []string{"Rule", "Payments settled", "Frauds among them"}}
	for _, r := range side.Rules {
		t.add(r.Rule, count(r.Hits), count(r.Frauds))
	}
	return []table{t}
}

// change sums up a backtest that has two sides.
func change(b *deciding.Backtest, fresh, old string) string {
	if b.Changes == nil {
		return "No decision would change."
	}
	missed := b.New.FraudsMissed.Payments - b.Old.FraudsMissed.Payments
	text := fmt.Sprintf("On %s, %s misses %s than %s.", several(b.Payments, "payment"), fresh, difference(missed, "fraud"), old)
	if missed != 0 && b.BeyondChance {
		text += " That is more than chance."
	} else if missed != 0 {
		text += " That could be chance."
	}
	gaps := make(map[string]float64)
	for currency := range b.Frauds.Money {
		gaps[currency] = b.New.FraudsMissed.Money[currency] - b.Old.FraudsMissed.Money[currency]
	}
	if sums := money(gaps, signed); sums != "" {
		text += " The money missed changes by " + sums + "."
	}
	return text + fmt.Sprintf(" It stops %s and %s, and asks for %s.", difference(b.New.FraudsStopped.Payments-b.Old.FraudsStopped.Payments, "fraud"),
		difference(b.New.GoodStopped.Payments-b.Old.GoodStopped.Payments, "good payment"), difference(b.New.Reviews-b.Old.Reviews, "review"))
}

func difference(n int, noun string) string {
	switch {
	case n > 0:
		return several(n, "more "+noun)
	case n < 0:
		return several(-n, "fewer "+noun)
	}
	return "no more " + noun + "s"
}
