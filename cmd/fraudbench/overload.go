package main

import (
	"bytes"
	"context"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"
	"github.com/valyala/fasthttp"
	"golang.org/x/sync/errgroup"
)

// openConnections is how many requests the callers can have under way.
const openConnections = 3000

func newOverload(l *lab) *cobra.Command {
	cmd := subcommand("overload", "Offer a daemon several times the payments that it can decide")
	duration := cmd.Flags().Duration("duration", 5*time.Second, "how long to offer each load")
	rows := cmd.Flags().Int("rows", 0, "score `N` suspect rows a request in place of a payment, so that the callers can far outrun the daemon")
	cmd.RunE = l.runsAlone(func(ctx context.Context) error { return l.overload(ctx, *duration, *rows) })
	return cmd
}

func (l *lab) overload(ctx context.Context, duration time.Duration, rows int) error {
	fmt.Println(figureHeader)
	d, err := l.startDaemon(ctx, "Starting the starter chain", []string{"--state-dir", l.path("state")})
	if err != nil {
		return err
	}
	defer d.kill()
	var ids atomic.Int64
	next := func() []byte {
		return post("/v1/decisions", fmt.Appendf(nil, `{"id":%d,"account":%d,"merchant":%d,"amount":%.2f}`, ids.Add(1), rand.N(100_000), rand.N(1000), 50*rand.ExpFloat64()))
	}
	if rows > 0 {
		request := post("/v1/score", fmt.Appendf(nil, `{"columns":["amount_ratio","count_1h","merchant_risk"],"rows":[%s[9,7,0.8]]}`, strings.Repeat("[9,7,0.8],", rows-1)))
		next = func() []byte { return request }
	}
	dial := func(address string) (*caller, error) {
		c, err := dialHTTP(address, make([][]byte, 1))
		return &caller{c, next}, err
	}
	full, err := drive(ctx, d.address, func(address string) (client, error) { return dial(address) }, manyConnections, duration)
	if err != nil {
		return err
	}
	fmt.Printf("| Capacity, at %d connections | %.0f a second, median %s, p99 %s |\n\n", manyConnections, full.rate, seconds(full.p50.Seconds()), seconds(full.p99.Seconds()))

	fmt.Println("| Load | Sent a second | Accepted | Median | p99 | Shed, median | Degraded in all |\n|---|---|---|---|---|---|---|")
	for _, times := range []float64{0.5, 1, 2, 4, 8} {
		m, err := offer(ctx, func() (*caller, error) { return dial(d.address) }, times*full.rate, duration)
		if err != nil {
			return err
		}
		at := func(sorted []time.Duration, percent int) string {
			if len(sorted) == 0 {
				return "none"
			}
			return seconds(sorted[len(sorted)*percent/100].Seconds())
		}
		fmt.Printf("| %gx | %.0f | %.0f | %s | %s | %s | %d |\n", times, float64(len(m.accepted)+len(m.degraded)+len(m.shed))/duration.Seconds(),
			float64(len(m.accepted))/duration.Seconds(), at(m.accepted, 50), at(m.accepted, 99), at(m.shed, 50), len(m.degraded))
	}
	return nil
}

// A caller makes each request anew.
type caller struct {
	*httpClient
	next func() []byte
}

func (c *caller) call(ctx context.Context, _ int) error {
	c.requests[0] = c.next()
	return c.httpClient.call(ctx, 0)
}

// met holds the latencies of requests, by what became of them.
type met struct{ accepted, degraded, shed []time.Duration }

// offer sends requests at a rate, whatever becomes of them, so long as a connection is free.
func offer(ctx context.Context, dial func() (*caller, error), rate float64, duration time.Duration) (m met, err error) {
	callers := make([]*caller, openConnections)
	for i := range callers {
		if callers[i], err = dial(); err != nil {
			return m, err
		}
		defer callers[i].Close()
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	due := make(chan time.Time)
	var group errgroup.Group
	var mu sync.Mutex
	for _, c := range callers {
		group.Go(func() error {
			for sent := range due {
				into := &m.accepted
				if err := c.call(ctx, 0); c.reply.StatusCode() == fasthttp.StatusServiceUnavailable && len(c.reply.Header.Peek("Retry-After")) > 0 {
					into = &m.shed
				} else if bytes.Contains(c.reply.Body(), []byte(`"degraded"`)) {
					into = &m.degraded
				} else if err != nil {
					return err
				}
				mu.Lock()
				*into = append(*into, time.Since(sent))
				mu.Unlock()
			}
			return nil
		})
	}
	for start, n := time.Now(), 0; time.Since(start) < duration; time.Sleep(time.Millisecond) {
		for wanted := int(rate * time.Since(start).Seconds()); n < wanted; n++ {
			select {
			case due <- time.Now():
			default:
			}
		}
	}
	close(due)
	err = group.Wait()
	slices.Sort(m.accepted)
	slices.Sort(m.shed)
	return m, err
}
