package main

import (
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"
)

const (
	warmDays = 30
	// One payment in hotShare goes to one merchant.
	hotShare = 4
	// fastestRate sizes the supply of payments.
	fastestRate = 40_000
)

func newDecisions(l *lab) *cobra.Command {
	cmd := subcommand("decisions", "Time durable decisions on a warm state, and a restart")
	var run decisionRun
	cmd.Flags().IntVar(&run.accounts, "accounts", 100_000, "simulate `N` active accounts")
	cmd.Flags().IntVar(&run.connections, "connections", manyConnections, "keep `N` payments in flight")
	cmd.Flags().DurationVar(&run.duration, "duration", 90*time.Second, "how long to send payments")
	cmd.Flags().StringVar(&run.valkey, "valkey", "", "store them in the empty Valkey at `URL`")
	cmd.Flags().IntVar(&run.daemons, "daemons", 1, "spread them over `N` daemons, which needs --valkey")
	cmd.RunE = l.runsAlone(func(ctx context.Context) error { return l.decisions(ctx, run) })
	return cmd
}

type decisionRun struct {
	accounts, connections, daemons int
	duration                       time.Duration
	valkey                         string
}

func (l *lab) decisions(ctx context.Context, run decisionRun) error {
	accounts, connections, duration := run.accounts, max(run.connections, 1), run.duration
	if err := l.simulate(ctx, l.path("payments.csv")); err != nil {
		return err
	}
	if err := l.run(ctx, "train", l.path("payments.csv"), "--out", l.path("chain")); err != nil {
		return err
	}
	warm, requests, err := l.traffic(accounts, int(duration.Seconds()*fastestRate))
	if err != nil {
		return err
	}
	config := []string{"-c", l.path("chain/fraudd.hcl"), "--state-dir", l.path("warm")}
	if run.valkey != "" {
		config[2], config[3] = "--valkey", run.valkey
	}
	start := time.Now()
	if err := l.run(ctx, append([]string{"import", l.path("history.csv")}, config...)...); err != nil {
		return err
	}
	fmt.Printf(figureHeader+"\n| Importing %d days of %d accounts, %d payments | %s |\n", warmDays, accounts, warm, seconds(time.Since(start).Seconds()))

	var daemons []*daemon
	for range max(run.daemons, 1) {
		d, err := l.startDaemon(ctx, "Starting with those stored", config)
		if err != nil {
			return err
		}
		defer d.kill()
		daemons = append(daemons, d)
	}
	var next, dialled atomic.Int64
	d := daemons[0]
	result, err := drive(ctx, d.address, func(string) (client, error) {
		c, err := dialHTTP(daemons[int(dialled.Add(1))%len(daemons)].address, requests)
		return &payer{c, &next}, err
	}, connections, duration)
	if err == nil {
		fmt.Printf("| `POST /v1/decisions` for %v, %d connections | %.0f a second, median %s, p99 %s |\n",
			duration, connections, result.rate, seconds(result.p50.Seconds()), seconds(result.p99.Seconds()))
		fmt.Printf("| Memory at the end of that | %s |\n", d.memory())
	}
	if d.kill(); err != nil {
		return err
	}
	if d, err = l.startDaemon(ctx, fmt.Sprintf("Starting after `kill -9`, with %d payments stored", warm+int(next.Load())), config); err == nil {
		d.kill()
	}
	return err
}
