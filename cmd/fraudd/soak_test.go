package main

import (
	"context"
	"flag"
	"fmt"
	"math/rand/v2"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"golang.org/x/time/rate"

	"github.com/fraudd/fraudd/adapters/valkeystore/valkeytest"
)

var soakTime = flag.Duration("soak", 10*time.Second, "how long TestSoak runs")

// soakConfig runs the starter chain. Its variants differ in a rule, and every other in a window.
func soakConfig(variant int) string {
	return fmt.Sprintf(`
shadow "strict" { mode = "strict" }
feature "spent" {
  aggregate = "sum"
  of        = "amount"
  by        = "merchant"
  window    = "%dd"
}
rule "busy" {
  when     = "spent > %d"
  decision = "review"
}`, 1+variant/2%2, 5000+variant)
}

// gauges are a daemon's, at one moment.
type gauges struct{ heap, resident, goroutines, files float64 }

func (d *daemon) gauges(t *testing.T) gauges {
	page := d.text(t, "/metrics", "")
	read := func(name string) float64 {
		return must(strconv.ParseFloat(string(regexp.MustCompile(`(?m)^` + name + ` (.*)$`).FindSubmatch(page)[1]), 64))
	}
	return gauges{read("go_memstats_heap_alloc_bytes"), read("process_resident_memory_bytes"), read("go_goroutines"), read("process_open_fds")}
}

func medianGauges(samples []gauges) gauges {
	median := func(of func(gauges) float64) float64 {
		values := make([]float64, len(samples))
		for i, s := range samples {
			values[i] = of(s)
		}
		slices.Sort(values)
		return values[len(values)/2]
	}
	return gauges{
		median(func(g gauges) float64 { return g.heap }), median(func(g gauges) float64 { return g.resident }),
		median(func(g gauges) float64 { return g.goroutines }), median(func(g gauges) float64 { return g.files }),
	}
}

// soaker sends payments, each until it is acknowledged.
type soaker struct {
	*daemon
	pace                   *rate.Limiter
	sent, unstored, scored atomic.Int64
	// slowest is in milliseconds.
	slowest atomic.Int64
	// acknowledged holds each payment's decision, by its id.
	acknowledged sync.Map
}

func (s *soaker) ask(t *testing.T, path, body string) (stored bool, reply []byte) {
	start := time.Now()
	status, reply, err := s.call(path, body)
	if took := time.Since(start).Milliseconds(); took > s.slowest.Load() {
		s.slowest.Store(took)
	}
	if err != nil || status != http.StatusOK && status != http.StatusServiceUnavailable {
		panic(fmt.Sprintf("%s: %d %s %v", body, status, reply, err))
	}
	if path == "/v1/decisions" && status != http.StatusOK {
		if got := decode[struct {
			Decision string
			Stored   *bool
		}](reply); got.Decision != "review" || got.Stored == nil || *got.Stored {
			t.Errorf("a payment that was not stored got %s", reply)
		}
	}
	return status == http.StatusOK, reply
}

func (s *soaker) insist(t *testing.T, path, body string) []byte {
	for {
		if stored, reply := s.ask(t, path, body); stored {
			return reply
		}
		s.unstored.Add(1)
		time.Sleep(50 * time.Millisecond)
	}
}

// pay sends payments whose times run on so fast that the windows are soon full.
func (s *soaker) pay(ctx context.Context, t *testing.T) {
	for s.pace.Wait(ctx) == nil {
		n := s.sent.Add(1)
		at := time.Date(2000, 1, 1, 0, 5*int(n), 0, 0, time.UTC).Format(time.RFC3339)
		reply := s.insist(t, "/v1/decisions", fmt.Sprintf(`{"id":%d,"time":%q,"account":%d,"merchant":%d,"amount":%.2f,"card_present":%t}`,
			n, at, rand.N(2000), rand.N(50), 40*rand.ExpFloat64(), n%3 > 0))
		s.acknowledged.Store(strconv.FormatInt(n, 10), decode[decision](reply).Decision)
		if n%100 == 0 {
			s.insist(t, "/v1/labels", fmt.Sprintf(`{"id":%d,"label":"fraudulent","time":%q}`, n, at))
		}
		if n%4 == 0 {
			s.ask(t, "/v1/score", `{"features":{"amount_ratio":9,"count_1h":7}}`)
			s.scored.Add(1)
		}
	}
}

// TestSoak is short by default. For the figures: go test ./cmd/fraudd -run TestSoak -soak 10m -timeout 20m -v
func TestSoak(t *testing.T) {
	t.Parallel()
	const steps = 120
	dir, store := t.TempDir(), valkeytest.Start(t)
	write(t, dir, "fraudd.hcl", soakConfig(0))
	s := &soaker{daemon: serve(t, dir, "-c", "fraudd.hcl", "--valkey", store.URL()), pace: rate.NewLimiter(1500, 16)}
	s.client.Timeout = time.Minute
	plugins, start := len(s.children(t)), time.Now()
	traffic, endTraffic := context.WithCancel(t.Context())
	defer endTraffic()
	var crowd sync.WaitGroup
	for range 16 {
		crowd.Go(func() { s.pay(traffic, t) })
	}

	var samples []gauges
	var reloads, kills int
	for step := range steps {
		time.Sleep(time.Until(start.Add(*soakTime * time.Duration(step) / steps)))
		samples = append(samples, s.gauges(t))
		switch often := *soakTime >= time.Minute; {
		case step == 40:
			store.Kill()
		case step == 46:
			eventually(t, "a payment meets the outage", func() bool { return s.unstored.Load() > 0 })
			store.Restart()
		case step == 70:
			store.Freeze()
		case step == 74:
			store.Thaw()
		case step%12 == 0 || often && step%2 == 0:
			write(t, dir, "fraudd.hcl", soakConfig(reloads+1))
			if status, reply := s.reload(t); status == http.StatusOK {
				reloads++
			} else if step < 40 {
				t.Errorf("a reload got %d %s", status, reply)
			}
		case step%12 == 5 || often:
			if pids := s.children(t); syscall.Kill(pids[rand.N(len(pids))], syscall.SIGKILL) == nil {
				kills++
			}
		}
	}
	endTraffic()
	crowd.Wait()
	eventually(t, "each plugin runs once", func() bool { return len(s.children(t)) == plugins })

	export := records(fraudd(t, dir, "export", "--valkey", store.URL()))
	decisionAt, labelAt := slices.Index(export[0], "decision"), slices.Index(export[0], "label")
	for _, row := range export[1:] {
		if want, _ := s.acknowledged.LoadAndDelete(row[0]); row[decisionAt] != want || (row[labelAt] != "") != (must(strconv.Atoi(row[0]))%100 == 0) {
			t.Fatalf("%v was acknowledged, and %q is stored", want, row)
		}
	}
	if len(export)-1 != int(s.sent.Load()) || reloads < 3 || kills < 3 {
		t.Errorf("%d of %d payments are stored, after %d reloads and %d kills", len(export)-1, s.sent.Load(), reloads, kills)
	}
	t.Logf("%d payments and %d scores, %d reloads, %d plugin kills; %d answers of 503; the slowest answer took %d ms",
		s.sent.Load(), s.scored.Load(), reloads, kills, s.unstored.Load(), s.slowest.Load())
	var parts []gauges
	for part := range slices.Chunk(samples, steps/5) {
		g := medianGauges(part)
		parts = append(parts, g)
		t.Logf("heap %.0f MB, resident %.0f MB, %.0f goroutines, %.0f files", g.heap/1e6, g.resident/1e6, g.goroutines, g.files)
	}
	// Only a long run has full windows by the end of its first fifth.
	early, late := parts[1], parts[4]
	if late.goroutines > early.goroutines+40 || late.files > early.files+20 || *soakTime >= 5*time.Minute && late.resident > 1.2*early.resident {
		t.Errorf("the daemon grew from %+v to %+v", early, late)
	}
}
