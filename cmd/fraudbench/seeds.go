package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/pflag"
	"gonum.org/v1/gonum/stat"
)

// firstSeed begins the splits that are reported, and never tuned on.
const firstSeed = 1001

type seedRange struct{ first, count uint64 }

func (r *seedRange) addFlags(flags *pflag.FlagSet) {
	flags.Uint64Var(&r.first, "first-seed", firstSeed, "the seed of the first split; tune on others than the default")
	flags.Uint64Var(&r.count, "splits", 10, "how many splits to average over")
}

func (r seedRange) all(yield func(seed uint64) bool) {
	for i := range r.count {
		if !yield(r.first + i) {
			return
		}
	}
}

func (r seedRange) String() string { return fmt.Sprintf("%d to %d", r.first, r.first+r.count-1) }

// checkSplits returns an error unless there is public data, and seeds enough for a spread.
func (l *lab) checkSplits(seeds seedRange) error {
	if l.data == "" {
		return errNoData
	}
	if seeds.count < 2 {
		return errors.New("--splits must be at least 2")
	}
	return nil
}

// cell is a model's figure on each split, and its size if it is a network.
type cell struct {
	figures    []float64
	parameters int
}

func (c cell) String() string {
	mean, deviation := stat.MeanStdDev(c.figures, nil)
	text := fmt.Sprintf("%.4f", mean)
	if len(c.figures) > 1 {
		text += fmt.Sprintf(" ± %.4f", deviation)
	}
	if c.parameters > 0 {
		text += fmt.Sprintf(" (%d)", c.parameters)
	}
	return text
}

// printSpreads prints the mean and spread of each figure over the seeds.
func printSpreads(title string, seeds seedRange, measure func(seed uint64) ([]float64, error)) error {
	columns := make(map[int][]float64)
	for seed := range seeds.all {
		measured, err := measure(seed)
		if err != nil {
			return err
		}
		for j, figure := range measured {
			columns[j] = append(columns[j], figure)
		}
	}
	cells := []string{title}
	for j := range len(columns) {
		cells = append(cells, cell{figures: columns[j]}.String())
	}
	fmt.Printf("| %s |\n", strings.Join(cells, " | "))
	return nil
}
