package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"runtime"
	"strconv"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/plugins/gan"
)

// adversarial times the default GAN on one core against the same game in
// PyTorch, on as many rows and columns as the ULB frauds that it trains on.
func (l *lab) adversarial(ctx context.Context, _ *subject) error {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	const rows, width = 344, 29
	order := fraud.Order{Columns: make([]string, width), Frauds: fraud.NewRows(rows, width, 0), Count: 1}
	random := rand.New(rand.NewPCG(1, 1))
	for i := range order.Frauds.Numbers {
		order.Frauds.Numbers[i] = float32(random.NormFloat64())
	}
	g := gan.New()
	best, err := l.quickestRun(func() error {
		_, err := g.Augment(ctx, order, func(fraud.Progress) {})
		return err
	})
	if err != nil {
		return err
	}
	args := []string{l.peerSeconds()}
	for _, n := range append([]int{g.BatchSize, width}, g.Hidden...) {
		args = append(args, strconv.Itoa(n))
	}
	torch, err := l.figures(ctx, "torch_gan.py", args...)
	if err != nil {
		return err
	}
	printTimes(fmt.Sprintf("One step of the GAN, in batches of %d", g.BatchSize), best/float64(g.Steps), "PyTorch, compiled", torch["step"])
	return nil
}
