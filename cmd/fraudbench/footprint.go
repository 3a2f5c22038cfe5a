package main

import (
	"context"
	"fmt"
)

// footprint prints what an empty daemon costs, and how the costs of commands grow with their rows.
func (l *lab) footprint(ctx context.Context) error {
	fmt.Println("\n" + figureHeader)
	d, err := l.startDaemon(ctx, "`fraudd serve` with the default chain and an empty store", []string{"--state-dir", l.path("empty")})
	if err != nil {
		return err
	}
	if d.kill(); l.data == "" {
		return nil
	}
	rows := l.path("rows.csv")
	for _, work := range []struct {
		title string
		args  []string
	}{
		{"`fraudd train`", []string{"train", rows, "--label", ulb.read.Label, "--out", l.path("model"), "--force"}},
		{"`fraudd score` with that chain", []string{"score", rows, "-c", l.path("model/fraudd.hcl")}},
		{"`fraudd score` with KestrelNet", []string{"score", rows, "-c", l.path("ulb/fraudd.hcl")}},
	} {
		for _, n := range []int{wholeULB / 10, wholeULB} {
			if _, err := l.resample(rows, n); err != nil {
				return err
			}
			took, peak, err := cost(command(ctx, l.fraudd, work.args...))
			if err != nil {
				return err
			}
			fmt.Printf("| %s, %d rows | %s, and %.0f MB |\n", work.title, n, seconds(took), peak/1e6)
		}
	}
	return nil
}
