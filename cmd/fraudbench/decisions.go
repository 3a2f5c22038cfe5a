package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"net"
	"os"
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"

	"github.com/fraudd/fraudd/adapters/dataset"
	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/simulate"
)

const (
	warmDays = 30
	// One payment in hotShare goes to one merchant.
	hotShare = 4
	// fastestRate sizes the supply of payments.
	fastestRate = 40_000
)

func newDecisions(l *lab) *cobra.Command {
	cmd := &cobra.Command{
		Use:     "decisions",
		Short:   "Time durable decisions on a warm state, and a restart",
		Example: "  go run ./cmd/fraudbench decisions",
		Args:    cobra.NoArgs,
	}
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
	if _, err := output(command(ctx, l.fraudd, "train", l.path("payments.csv"), "--out", l.path("chain"))); err != nil {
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
	if _, err := output(command(ctx, l.fraudd, append([]string{"import", l.path("history.csv")}, config...)...)); err != nil {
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
		conn, err := net.Dial("tcp", daemons[int(dialled.Add(1))%len(daemons)].address)
		return &payer{httpClient: httpClient{Conn: conn, replies: bufio.NewReader(conn), requests: requests}, next: &next}, err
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

// traffic writes the history, and returns its length and the requests that follow it.
func (l *lab) traffic(accounts, wanted int) (warm int, requests [][]byte, err error) {
	opts := simulate.Defaults()
	opts.Seed, opts.Accounts, opts.Days = 2, accounts, warmDays+2*wanted/accounts+1
	opts.Start = time.Now().AddDate(-1, 0, -opts.Days) // so that no label lies ahead
	if err := opts.Validate(); err != nil {
		return 0, nil, err
	}
	pull, stop := iter.Pull(simulate.Log(opts))
	defer stop()
	count := 0
	next := func() (fraud.Entry, bool) {
		e, ok := pull()
		if count++; count%hotShare == 0 {
			e.Merchant = "hot"
		}
		return e, ok
	}

	history, err := os.Create(l.path("history.csv"))
	if err != nil {
		return 0, nil, err
	}
	err = dataset.WriteLog(history, func(yield func(fraud.Entry) bool) {
		for e, ok := next(); ok && e.Time.Sub(opts.Start) < warmDays*day && yield(e); e, ok = next() {
			warm++
		}
	})
	for e, ok := next(); ok && len(requests) < wanted; e, ok = next() {
		requests = append(requests, post("/v1/decisions", paymentJSON(&e.Transaction)))
	}
	return warm, requests, errors.Join(err, history.Close())
}

func paymentJSON(tx *fraud.Transaction) []byte {
	body, _ := json.Marshal(struct { // none of these can fail
		ID          string    `json:"id"`
		Time        time.Time `json:"time"`
		Account     string    `json:"account"`
		Amount      float64   `json:"amount"`
		Currency    string    `json:"currency"`
		Merchant    string    `json:"merchant"`
		Category    string    `json:"category"`
		Country     string    `json:"country"`
		HomeCountry string    `json:"home_country"`
		Lat         float64   `json:"lat"`
		Lon         float64   `json:"lon"`
		CardPresent bool      `json:"card_present"`
		Device      string    `json:"device,omitempty"`
		Opened      time.Time `json:"account_opened"`
	}{
		tx.ID, tx.Time, tx.Account, tx.Amount, tx.Currency, tx.Merchant, tx.Category, tx.Country, tx.HomeCountry,
		tx.Place.Lat, tx.Place.Lon, tx.CardPresent == fraud.Yes, tx.Device, tx.AccountOpened,
	})
	return body
}

// A payer sends the payments that are next in time, each once, so some overtake others.
type payer struct {
	httpClient
	next *atomic.Int64
}

func (p *payer) call(ctx context.Context, _ int) error {
	request := int(p.next.Add(1)) - 1
	if request >= len(p.requests) {
		return errors.New("the simulated payments ran out")
	}
	return p.httpClient.call(ctx, request)
}
