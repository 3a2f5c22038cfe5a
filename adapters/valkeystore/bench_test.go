package valkeystore

import (
	"context"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/fraudd/fraudd/adapters/valkeystore/valkeytest"
	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/ports/porttest"
)

// BenchmarkFailover kills one of three primaries under load, and counts the acknowledged records that
// are gone once its replica has taken over. A stalled replica is frozen for the last of those seconds.
func BenchmarkFailover(b *testing.B) {
	for _, stall := range []time.Duration{0, time.Second, 5 * time.Second} {
		b.Run("stall="+stall.String(), func(b *testing.B) {
			const load = 6 * time.Second
			cluster := valkeytest.StartCluster(b, 3, 1)
			s := open(b, cluster.URL(), Options{})
			ctx, stop := context.WithCancel(b.Context())
			acknowledged := make([][]string, 4)
			var writing sync.WaitGroup
			for w := range acknowledged {
				writing.Go(func() {
					for first := w << 24; ctx.Err() == nil; first += 32 {
						records := porttest.Claims(first, 32)
						if _, err := s.Claim(ctx, records); err != nil {
							return
						}
						acknowledged[w] = append(acknowledged[w], porttest.IDs(records)...)
					}
				})
			}
			if time.Sleep(load - stall); stall > 0 {
				cluster.Replicas[0].Freeze()
				time.Sleep(stall)
			}
			cluster.Primaries[0].Kill()
			killed := time.Now()
			cluster.Replicas[0].Thaw()
			awaitDown(b, s)
			stop()
			writing.Wait()
			awaitReady(b, s)
			b.ReportMetric(time.Since(killed).Seconds(), "s-down")

			ids, lost := slices.Concat(acknowledged...), 0
			for some := range slices.Chunk(ids, 4096) {
				found, err := s.Find(b.Context(), some)
				must(b, err)
				lost += len(slices.DeleteFunc(found, func(r *fraud.Record) bool { return r != nil }))
			}
			b.ReportMetric(float64(len(ids)), "acknowledged")
			b.ReportMetric(float64(lost), "lost")
			b.ReportMetric(0, "ns/op")
		})
	}
}

func BenchmarkReviews(b *testing.B) {
	porttest.BenchmarkReviews(b, open(b, valkeytest.Start(b).URL(), Options{Purpose: ToImport}), 1_000_000, 0.5)
}
