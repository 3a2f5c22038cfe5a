package pebblestore

import (
	"cmp"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/ports"
	"github.com/fraudd/fraudd/ports/porttest"
)

var history = flag.Int("history", 3_000_000, "records that BenchmarkStore imports first")

var benchEdition = &fraud.Edition{Numbers: make([]string, 80)}

// payments makes records much as the daemon does: in order of time, with random ids.
func payments(first, n int, decided bool) []*fraud.Record {
	random := rand.New(rand.NewPCG(1, uint64(first)))
	records := make([]*fraud.Record, n)
	for i := range records {
		r := &fraud.Record{Received: time.Unix(1_800_000_000, int64(first+i)*1e6)}
		r.ID, r.Account = fmt.Sprintf("%016x%08x", random.Uint64(), random.Uint32()), fmt.Sprint("account-", random.IntN(100_000))
		r.Time, r.Amount, r.Merchant, r.Device = r.Received, random.Float64(), fmt.Sprint("shop-", random.IntN(5000)), r.Account
		r.Currency, r.Category, r.Country, r.HomeCountry = "EUR", "groceries", "FR", "FR"
		r.Place, r.CardPresent = fraud.Place{Lat: random.Float64(), Lon: random.Float64(), Known: true}, fraud.Yes
		r.Outcome = &fraud.Outcome{Decision: fraud.Legitimate, Probabilities: []float32{0.99, 0.01}, Stage: "kestrel"}
		if decided {
			r.Outcome.Evidence = &fraud.Evidence{Edition: benchEdition, Numbers: make([]float32, 80)}
			for k := range r.Outcome.Evidence.Numbers {
				r.Outcome.Evidence.Numbers[k] = random.Float32()
			}
		}
		records[i] = r
	}
	return records
}

// measure reports the time and the CPU that work takes, in the background too.
func measure(b *testing.B, records int, work func()) {
	cpu := func() float64 {
		var usage syscall.Rusage
		must(b, syscall.Getrusage(syscall.RUSAGE_SELF, &usage))
		return float64(usage.Utime.Nano() + usage.Stime.Nano())
	}
	start, used := time.Now(), cpu()
	work()
	b.ReportMetric(float64(records)/time.Since(start).Seconds(), "records/s")
	b.ReportMetric((cpu()-used)/1e3/float64(records), "cpu-µs/record")
}

// BenchmarkStore takes one store through a day in its life. Run it with -benchtime 1x.
func BenchmarkStore(b *testing.B) {
	s := open(b, b.TempDir(), Options{})
	const importBatch = 10_000
	saved := 0
	b.Run("import", func(b *testing.B) {
		measure(b, *history, func() {
			for ; saved < *history; saved += importBatch {
				must(b, s.Save(b.Context(), payments(saved, importBatch, false)))
			}
		})
	})
	b.Run("scan", func(b *testing.B) {
		b.ReportAllocs()
		measure(b, saved, func() {
			for _, err := range s.Scan(b.Context(), ports.Scope{}) {
				if err != nil {
					b.Fatal(err)
				}
			}
		})
	})
	b.Run("decide", func(b *testing.B) {
		const batch, perSecond, seconds, inFlight = 30, 15_000, 90, 3
		waits := make([]time.Duration, perSecond*seconds/batch)
		var next atomic.Int64
		measure(b, len(waits)*batch, func() {
			var group sync.WaitGroup
			start := time.Now()
			for range inFlight {
				group.Go(func() {
					for i := int(next.Add(1) - 1); i < len(waits); i = int(next.Add(1) - 1) {
						records := payments(saved+i*batch, batch, true)
						// Waits count from when a batch was due, so that a stall shows in full.
						due := start.Add(time.Duration(i) * batch * time.Second / perSecond)
						time.Sleep(time.Until(due))
						_, err := s.Find(b.Context(), porttest.IDs(records))
						if err = cmp.Or(err, s.Save(b.Context(), records)); err != nil {
							b.Error(err)
						}
						waits[i] = time.Since(due)
					}
				})
			}
			group.Wait()
		})
		saved += len(waits) * batch
		slices.Sort(waits)
		for unit, wait := range map[string]time.Duration{"p50-ms": waits[len(waits)/2], "p99-ms": waits[len(waits)*99/100], "max-ms": slices.Max(waits)} {
			b.ReportMetric(wait.Seconds()*1e3, unit)
		}
	})
	before := payments(saved/20, 1, false)[0].Time
	b.Run("forget", func(b *testing.B) {
		measure(b, saved/20, func() { must(b, s.Forget(b.Context(), before)) })
	})
	b.Run("forget nothing", func(b *testing.B) { must(b, s.Forget(b.Context(), before)) })
}

func BenchmarkReviews(b *testing.B) {
	for _, share := range []float64{0.05, 0.5} {
		b.Run(fmt.Sprint("open=", share), func(b *testing.B) {
			dir := b.TempDir()
			s := open(b, dir, Options{})
			porttest.BenchmarkReviews(b, s, 1_000_000, share)
			b.Run("reopen", func(b *testing.B) {
				for b.Loop() {
					must(b, s.Close())
					s = open(b, dir, Options{})
				}
			})
		})
	}
}

func BenchmarkOpenEmpty(b *testing.B) {
	for b.Loop() {
		must(b, open(b, b.TempDir(), Options{}).Close())
	}
}

// BenchmarkSync is the least time that a commit takes.
func BenchmarkSync(b *testing.B) {
	s := open(b, b.TempDir(), Options{})
	for b.Loop() {
		must(b, s.SaveCheckpoint(b.Context(), nil))
	}
}
