package deciding

import (
	"fmt"
	"maps"
	"slices"

	"github.com/fraudd/fraudd/core/metric"
)

// BacktestLine is one figure of both sides of a [Backtest].
type BacktestLine struct {
	// Title is a currency if IsMoney, and the figure is then the money of the payments above it.
	Title    string
	IsMoney  bool
	Decimals int
	// Old is 0 if there is no such side.
	New, Old float64
}

// Lines lists the figures as people are shown them.
func (b *Backtest) Lines() (lines []BacktestLine) {
	line := func(title string, decimals int, of func(*Side) float64) {
		l := BacktestLine{Title: title, Decimals: decimals, New: of(b.New)}
		if b.Old != nil {
			l.Old = of(b.Old)
		}
		lines = append(lines, l)
	}
	tally := func(title string, of func(*Side) metric.Tally) {
		line(title, 0, func(s *Side) float64 { return float64(of(s).Payments) })
		currencies := make(map[string]float64)
		if maps.Copy(currencies, of(b.New).Money); b.Old != nil {
			maps.Copy(currencies, of(b.Old).Money)
		}
		for _, currency := range slices.Sorted(maps.Keys(currencies)) {
			line(currency, 2, func(s *Side) float64 { return of(s).Money[currency] })
			lines[len(lines)-1].IsMoney = true
		}
	}
	tally("frauds stopped", func(s *Side) metric.Tally { return s.FraudsStopped })
	tally("frauds sent to review", func(s *Side) metric.Tally { return s.FraudsReviewed })
	tally("frauds missed", func(s *Side) metric.Tally { return s.FraudsMissed })
	tally("good payments stopped", func(s *Side) metric.Tally { return s.GoodStopped })
	line("good customers stopped", 0, func(s *Side) float64 { return float64(s.GoodCustomersStopped) })
	line("reviews", 0, func(s *Side) float64 { return float64(s.Reviews) })
	line("reviews a day", 1, func(s *Side) float64 { return float64(s.Reviews) / float64(b.Days) })
	line("PR-AUC of the score", 4, func(s *Side) float64 { return s.PRAUC })
	line(fmt.Sprint("card precision at ", b.TopK), 4, func(s *Side) float64 { return s.CardPrecision })
	return lines
}
