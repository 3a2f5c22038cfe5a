package main

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"gonum.org/v1/gonum/stat"

	"github.com/fraudd/fraudd/adapters/config"
	"github.com/fraudd/fraudd/adapters/dataset"
	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/metric"
	"github.com/fraudd/fraudd/core/scoring"
	"github.com/fraudd/fraudd/plugins/ensemble"
)

// driftWindow is the most rows that a daemon's window has in thin traffic.
const driftWindow = 2 * metric.DriftRows

func newDrift(l *lab) *cobra.Command {
	cmd := subcommand("drift", "Count the drift alerts that sound and broken traffic would raise")
	cmd.RunE = l.runsAlone(func(ctx context.Context) error {
		fmt.Println("| Trained on | Traffic | Windows past the limit | Highest drift among those |\n|---|---|---|---|")
		if err := l.driftOfLog(ctx); err != nil || l.data == "" {
			return err
		}
		return l.driftOfTable(ctx)
	})
	return cmd
}

// traffic is the rows that a model learned from, and then those that it is to meet.
type traffic struct {
	title string
	sheet
}

func (l *lab) driftOfLog(ctx context.Context) error {
	text, err := l.output(ctx, "simulate", "--accounts", "1000", "--days", "240")
	if err != nil {
		return err
	}
	log, err := readSheet(text)
	if err != nil {
		return err
	}
	rowOf := func(date string) int { return log.first("time", func(at string) bool { return at >= date }) }
	learned, rng := rowOf("2025-05-01"), rand.New(rand.NewPCG(1, 0))
	err = l.printDrift(ctx, "120 days of `fraudd simulate --accounts 1000`", learned,
		traffic{"the next 120 days", log},
		traffic{"amounts in cents", log.changed(learned, "amount", func(amount string) string { return fmt.Sprintf("%.0f", 100*number(amount)) })},
		traffic{"no `device`", log.changed(learned, "device", func(string) string { return "" })},
		traffic{"one payment in ten from a new country", log.changed(learned, "country", func(country string) string {
			if rng.IntN(10) == 0 {
				return "BR"
			}
			return country
		})})
	if err != nil {
		return err
	}
	return l.printDrift(ctx, "only its first 45 days", rowOf("2025-02-15"),
		traffic{"the next 28 days", sheet{log.header, log.rows[:rowOf("2025-03-15")]}}, traffic{"the next 195", log})
}

func (l *lab) driftOfTable(ctx context.Context) error {
	text, err := l.text(ulb)
	if err != nil {
		return err
	}
	table, err := readSheet(text)
	if err != nil {
		return err
	}
	const learned = 14_000
	shuffled := sheet{table.header, slices.Clone(table.rows)}
	rand.New(rand.NewPCG(1, 0)).Shuffle(len(table.rows), func(i, j int) { shuffled.rows[i], shuffled.rows[j] = shuffled.rows[j], shuffled.rows[i] })
	var v14 []float64
	for _, row := range table.rows {
		v14 = append(v14, number(row[slices.Index(table.header, "V14")]))
	}
	deviation := stat.StdDev(v14, nil)
	moved := shuffled.changed(learned, "V14", func(x string) string { return fmt.Sprint(number(x) + deviation) })
	err = l.printDrift(ctx, "14,000 random rows of the ULB subset", learned,
		traffic{"the other rows", shuffled}, traffic{"`V14` moved by its standard deviation", moved})
	if err != nil {
		return err
	}
	secondDay := table.first("Time", func(seconds string) bool { return number(seconds) >= day.Seconds() })
	return l.printDrift(ctx, "the first of its two days", secondDay, traffic{"the second", table})
}

// printDrift trains the default chain on the rows that all the cases begin with, and prints a line for each.
func (l *lab) printDrift(ctx context.Context, title string, learned int, cases ...traffic) error {
	path, header := l.path("drift.csv"), cases[0].header
	if err := (sheet{header, cases[0].rows[:learned]}).write(path); err != nil {
		return err
	}
	train := []string{"train", path, "--out", l.path("model"), "--force"}
	if slices.Contains(header, "Time") {
		train = append(train, "--ignore", "Time")
	}
	if err := l.run(ctx, train...); err != nil {
		return err
	}
	chain, err := l.model("model", ensemble.Name)
	if err != nil {
		return err
	}
	for _, c := range cases {
		if err := c.write(path); err != nil {
			return err
		}
		columns, err := l.watchedColumns(ctx, path, chain.Baseline)
		if err != nil {
			return err
		}
		fmt.Printf("| %s | %s | %s |\n", title, c.title, alarms(chain.Baseline, columns, learned, len(c.rows)))
		title = ""
	}
	return nil
}

// watchedColumns returns a file's inputs that have a baseline, and its scores in a column with no name.
func (l *lab) watchedColumns(ctx context.Context, path string, baseline *scoring.Baseline) ([]fraud.Column, error) {
	file, err := dataset.Open(path, nil, dataset.Options{})
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := read(ctx, file, config.DefaultFeatures)
	if err != nil {
		return nil, err
	}
	columns := slices.DeleteFunc(data.Table.Columns, func(c fraud.Column) bool { return baseline.Inputs[c.Name] == nil })
	if len(columns) != len(baseline.Inputs) {
		return nil, fmt.Errorf("the traffic has %d of the %d inputs that are watched", len(columns), len(baseline.Inputs))
	}
	scores, err := l.scores(ctx, path)
	return append(columns, fraud.Column{Numbers: scores}), err
}

// alarms cuts some rows into windows, and sets each against the limit of deploy/alerts.yml.
func alarms(baseline *scoring.Baseline, columns []fraud.Column, from, to int) string {
	var windows, alarming int
	highest := map[string]float64{}
	for ; from+driftWindow <= to; from += driftWindow {
		past := false
		for _, column := range columns {
			name, d := "`"+column.Name+"`", baseline.Inputs[column.Name]
			if column.Name == "" {
				name, d = "the score", baseline.Score
			}
			if drift := driftOf(d, column, from); drift > 0.25+2*float64(d.Usual) {
				past, highest[name] = true, max(highest[name], drift)
			}
		}
		if windows++; past {
			alarming++
		}
	}
	names := slices.SortedFunc(maps.Keys(highest), func(a, b string) int { return cmp.Or(cmp.Compare(highest[b], highest[a]), cmp.Compare(a, b)) })
	var worst []string
	for _, name := range names[:min(len(names), 2)] {
		worst = append(worst, fmt.Sprintf("%s at %.1f", name, highest[name]))
	}
	if more := len(names) - len(worst); more > 0 {
		worst = append(worst, fmt.Sprintf("and %d more", more))
	}
	return fmt.Sprintf("%d of %d | %s", alarming, windows, strings.Join(worst, ", "))
}

func driftOf(d *metric.Distribution, column fraud.Column, from int) float64 {
	counts := make([]float64, d.Bins())
	for row := from; row < from+driftWindow; row++ {
		if column.Text != nil {
			counts[d.OfWord(column.Text.At(row))]++
		} else {
			counts[d.OfNumber(column.Numbers[row])]++
		}
	}
	return d.Drift(counts, driftWindow)
}
