package main

import (
	"context"
	"fmt"
	"path/filepath"
	"strconv"
	"time"

	"github.com/spf13/cobra"

	"github.com/fraudd/fraudd/adapters/dataset"
	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/metric"
)

const (
	handbookFile  = "handbook.csv.gz"
	handbookLabel = "TX_FRAUD"
	week          = 7 * day
)

var handbookColumns = dataset.Mapping{"time": "TX_DATETIME", "account": "CUSTOMER_ID", "merchant": "TERMINAL_ID", "amount": "TX_AMOUNT"}

func readHandbook(ctx context.Context, path string) (*dataset.Log, error) {
	file, err := dataset.Open(path, nil, dataset.Options{Label: handbookLabel, Map: handbookColumns})
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return file.Log(ctx, true)
}

func newHandbook(l *lab) *cobra.Command {
	cmd := subcommand("handbook --train-from 2018-06-06", "Measure detection on the handbook's raw log, by the book's protocol")
	var from time.Time
	flags := cmd.Flags()
	flags.TimeVar(&from, "train-from", time.Date(2018, time.July, 25, 0, 0, 0, 0, time.UTC), []string{time.DateOnly}, "the first `DATE` to train on; tune on earlier ones")
	seeds := flags.Int("seeds", 3, "train `N` times")
	sets := flags.StringSlice("features", []string{"default", "card"}, "the `SETS` of features to try")
	cmd.RunE = l.runsAlone(func(ctx context.Context) error { return l.handbook(ctx, from, *seeds, *sets) })
	return cmd
}

// handbook trains on a week, waits a week for its labels, and tests on the next.
func (l *lab) handbook(ctx context.Context, from time.Time, seeds int, sets []string) error {
	if l.data == "" {
		return errNoData
	}
	path := filepath.Join(l.data, handbookFile)
	log, err := readHandbook(ctx, path)
	if err != nil {
		return err
	}
	rows, alerts, frauds := testWeek(log, from)
	fmt.Printf("Tested on %d payments with %d frauds.\n\n| Features | ROC-AUC | Average precision | Card precision at 100 |\n|---|---|---|---|\n", len(rows), frauds)
	for _, set := range sets {
		var roc, precision, cards cell
		for seed := 1; seed <= seeds; seed++ {
			scores, err := l.scoreHandbook(ctx, path, "--features", set, "--seed", strconv.Itoa(seed),
				"--from", from.Format(time.DateOnly), "--until", from.Add(week).Format(time.DateOnly))
			if err != nil {
				return err
			}
			outcomes := make([]metric.Outcome, len(rows))
			for i, row := range rows {
				alerts[i].Score = scores[row]
				outcomes[i] = alerts[i].Outcome
			}
			ranking := metric.Rank(outcomes)
			roc.figures, precision.figures = append(roc.figures, ranking.ROCAUC()), append(precision.figures, ranking.PRAUC())
			cards.figures = append(cards.figures, metric.CardPrecision(alerts, 100))
		}
		fmt.Printf("| `%s` | %s | %s | %s |\n", set, roc, precision, cards)
	}
	return nil
}

// testWeek leaves out, on each day, the cards that were known by then to be compromised.
func testWeek(log fraud.Log, from time.Time) (rows []int, alerts []metric.Alert, frauds int) {
	firstFraud, cards := make(map[string]int), make(map[string]int)
	for row := range log.Len() { // which is in order of time
		e := log.At(row)
		today, isFraud := int(e.Time.Sub(from)/day), e.Label == fraud.Fraudulent
		first, compromised := firstFraud[e.Account]
		if isFraud && !compromised && !e.Time.Before(from) {
			firstFraud[e.Account] = today
		}
		if today < 14 || today >= 21 || compromised && first <= today-8 {
			continue
		}
		if _, known := cards[e.Account]; !known {
			cards[e.Account] = len(cards)
		}
		rows, alerts = append(rows, row), append(alerts, metric.Alert{Day: today, Outcome: metric.Outcome{Positive: isFraud, Weight: 1, Group: cards[e.Account]}})
		if isFraud {
			frauds++
		}
	}
	return rows, alerts, frauds
}

// scoreHandbook trains the default chain, and returns its score of every payment.
func (l *lab) scoreHandbook(ctx context.Context, path string, flags ...string) ([]float32, error) {
	train := []string{"train", path, "--map", handbookColumns.String(), "--label", handbookLabel, "--split", "85/15/0", "--out", l.path("model"), "--force"}
	if err := l.run(ctx, append(train, flags...)...); err != nil {
		return nil, err
	}
	return l.scores(ctx, path)
}
