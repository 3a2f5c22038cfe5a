package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"
)

const (
	// openings is how often each page is timed, and rateRounds how often each rate is.
	openings, rateRounds = 9, 9
	// reviewers each label a payment a second.
	reviewers = 10
)

func newConsole(l *lab) *cobra.Command {
	cmd := subcommand("console", "Time the console's pages over a full store, and decisions while it is in use")
	stored := cmd.Flags().Int("decisions", 1_000_000, "store `N` decisions first")
	duration := cmd.Flags().Duration("duration", 2*time.Second, "how long to send payments for each rate, in each round")
	cmd.RunE = l.runsAlone(func(ctx context.Context) error { return l.console(ctx, *stored, *duration) })
	return cmd
}

func (l *lab) console(ctx context.Context, stored int, duration time.Duration) error {
	tab, closeTab, err := openTab(ctx)
	if err != nil {
		return err
	}
	defer closeTab()
	_, requests, err := l.traffic(max(stored/50, 5000), stored+int((3*rateRounds*duration+time.Second).Seconds()*fastestRate))
	if err != nil {
		return err
	}
	config := []string{"--state-dir", l.path("state")}
	if err := l.run(ctx, append([]string{"import", l.path("history.csv")}, config...)...); err != nil {
		return err
	}
	fmt.Println(figureHeader)
	d, err := l.startDaemon(ctx, "Starting on the imported history", config)
	if err != nil {
		return err
	}
	defer d.kill()
	var next atomic.Int64
	pay := func(duration time.Duration) (load, error) {
		return drive(ctx, d.address, func(address string) (client, error) {
			c, err := dialHTTP(address, requests)
			return &payer{c, &next}, err
		}, manyConnections, duration)
	}
	for int(next.Load()) < stored {
		if _, err := pay(time.Second / 2); err != nil {
			return err
		}
	}
	desk := reviewDesk("http://" + d.address + "/")
	ids, open, err := desk.queue(1)
	if err != nil {
		return err
	}
	fmt.Printf("| Stored decisions | %d, of which %d are open reviews |\n", next.Load(), open)
	if err := tab.timePages(string(desk), ids[0]); err != nil {
		return err
	}
	return compareRates(func() (load, error) { return pay(duration) }, []sideline{
		{"with no console", func(measure func()) error { measure(); return nil }},
		{fmt.Sprintf("with the requests of %d reviewers", reviewers), desk.workDuring},
		{"with one reviewer's Chromium on the same cores", func(measure func()) error { return tab.workDuring(string(desk), measure) }},
	})
}

// A sideline goes on while a rate is measured.
type sideline struct {
	title  string
	during func(measure func()) error
}

// compareRates takes the sidelines in turn, since the store grows meanwhile.
func compareRates(pay func() (load, error), sidelines []sideline) error {
	rates, tails := make([][]float64, len(sidelines)), make([][]float64, len(sidelines))
	for round := range rateRounds {
		for k := range sidelines {
			i := (round + k) % len(sidelines)
			var result load
			var errPay error
			errSide := sidelines[i].during(func() { result, errPay = pay() })
			if err := errors.Join(errPay, errSide); err != nil {
				return err
			}
			rates[i], tails[i] = append(rates[i], result.rate), append(tails[i], result.p99.Seconds())
		}
	}
	for i, s := range sidelines {
		fmt.Printf("| Decisions %s | %.0f a second (%.0f to %.0f), p99 %s |\n", s.title, middle(rates[i]), slices.Min(rates[i]), slices.Max(rates[i]), seconds(middle(tails[i])))
	}
	return nil
}
