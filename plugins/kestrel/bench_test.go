package kestrel_test

import (
	"fmt"
	"testing"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/plugins/internal/classifier/classifiertest"
	"github.com/fraudd/fraudd/plugins/kestrel"
	"github.com/fraudd/fraudd/plugins/sdk"
)

func BenchmarkScore(b *testing.B) {
	for _, inputs := range []int{3, 14, 178, 2548} {
		net := kestrel.New()
		net.Epochs = 1
		job := classifiertest.Clusters(1024, inputs, 3)
		scorer := load(b, classifiertest.Train(b, net, job))
		for _, n := range []int{1, 1024} {
			b.Run(fmt.Sprintf("inputs=%d/rows=%d", inputs, n), func(b *testing.B) {
				ctx, rows, out := b.Context(), job.Train.Rows.Slice(0, n), fraud.NewScores(n, 3)
				for b.Loop() {
					if err := scorer.Score(ctx, rows, out); err != nil {
						b.Fatal(err)
					}
				}
				reportPerRow(b, n)
			})
		}
	}
}

func BenchmarkTrain(b *testing.B) {
	const rows = 50_000
	job := classifiertest.Clusters(rows, 14, 3)
	job.Validation = sdk.Examples{}
	for _, batch := range []int{32, 256, 2048} {
		b.Run(fmt.Sprintf("batch=%d", batch), func(b *testing.B) {
			net := kestrel.New()
			net.Epochs, net.BatchSize = 20, batch
			for b.Loop() {
				classifiertest.Train(b, net, job)
			}
			reportPerRow(b, rows*net.Epochs)
		})
	}
}

func reportPerRow(b *testing.B, rows int) {
	b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*rows), "ns/row")
}
