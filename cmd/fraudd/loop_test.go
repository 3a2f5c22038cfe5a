package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/fraudd/fraudd/adapters/config"
	"github.com/fraudd/fraudd/adapters/dataset"
	"github.com/fraudd/fraudd/core/feature"
	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/core/simulate"
	"github.com/fraudd/fraudd/core/training"
)

func TestTheManualGoesRoundTheLoop(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	out := followServing(t, dir, page("docs/loop.md"))
	mustMatch(t, out, `{"reviews":\[{.*"id":"order-1",.*"rule":"large"`)

	var stored []decision
	for line := range strings.Lines(out) {
		if strings.Contains(line, `"models"`) {
			stored = append(stored, decode[decision]([]byte(line)))
		}
	}
	if len(stored) != 2 || stored[0].Label != "fraudulent" || stored[1].Score == nil || maps.Equal(stored[0].Models, stored[1].Models) {
		t.Errorf("the stored decisions are %+v", stored)
	}
	if !strings.Contains(out, "good customers stopped") || !strings.Contains(out, "change") {
		t.Errorf("there is no backtest:\n%s", out)
	}
	if v2 := must(os.ReadFile(filepath.Join(dir, "v2", configName))); !bytes.Contains(v2, []byte("Europe/Dublin")) {
		t.Errorf("the second config has lost the zone:\n%s", v2)
	}
	history, export := records(must(os.ReadFile(filepath.Join(dir, "history.csv")))), records(must(os.ReadFile(filepath.Join(dir, "export.csv"))))
	if last := export[len(export)-1]; len(export) != len(history)+1 || last[0] != "order-1" || last[slices.Index(export[0], "label")] != "fraudulent" {
		t.Fatalf("%d rows became %d, the last of them %q", len(history), len(export), last)
	}
	for i, row := range history[1:] {
		if got := export[i+1]; !slices.Equal(row[:7], got[:7]) || row[8] != got[slices.Index(export[0], "label")] {
			t.Fatalf("%q came back as %q", row, got)
		}
	}
	restored := records(fraudd(t, dir, "export", "--state-dir", "restored"))
	if shadow := slices.Index(restored[0], "shadows.v2.decision"); len(restored) != len(export)+2 || shadow < 0 || restored[len(export)][shadow] == "" {
		t.Errorf("the backup has %q, and ends with %q", restored[0], restored[len(restored)-2:])
	}
}

// awkwardLog is longer than the card's windows, and spans a change of the clocks. Some of its
// times are equal, and some of its payments never get a label.
func awkwardLog() []fraud.Entry {
	opts := simulate.Defaults()
	opts.Accounts, opts.Days, opts.Start = 30, 110, time.Date(2025, 1, 1, 0, 0, 0, 0, time.UTC)
	log := slices.Collect(simulate.Log(opts))
	for i := range log {
		e := &log[i]
		if e.Time = e.Time.Truncate(10 * time.Minute); e.Label == fraud.Legitimate && i%4 != 0 {
			e.Label, e.LabelTime = "", time.Time{}
		}
	}
	return log
}

// paymentIn returns a row of a log as the body of a request.
func paymentIn(header, row []string) string {
	var members []string
	for i, field := range header {
		switch {
		case row[i] == "" || strings.HasPrefix(field, "label"):
		case slices.Contains([]string{"amount", "lat", "lon", "card_present"}, field):
			members = append(members, fmt.Sprintf("%q:%s", field, row[i]))
		default:
			members = append(members, fmt.Sprintf("%q:%q", field, row[i]))
		}
	}
	return "{" + strings.Join(members, ",") + "}"
}

func trainingColumns(t *testing.T, path, zone string) map[string]fraud.Column {
	t.Helper()
	file := must(dataset.Open(path, nil, dataset.Options{Timezone: must(time.LoadLocation(zone))}))
	defer file.Close()
	log := must(file.Log(t.Context(), true))
	profile := feature.ProfileOf(log)
	library := feature.Library{Definitions: config.DefaultFeatures.For(profile), LabelDelay: 7 * 24 * time.Hour}
	columns := make(map[string]fraud.Column)
	for _, column := range must(training.Featurise(t.Context(), log, profile, library, cardFeatures())).Table.Columns {
		columns[column.Name] = column
	}
	return columns
}

func sameFeature(served json.RawMessage, column fraud.Column, row int) bool {
	switch {
	case column.Text != nil:
		return decode[string](served) == column.Text.At(row)
	case string(served) == "null":
		return fraud.IsMissing(column.Numbers[row])
	}
	return math.Float32bits(decode[float32](served)) == math.Float32bits(column.Numbers[row])
}

func TestTheDaemonComputesTheBitsThatTrainingDoes(t *testing.T) {
	t.Parallel()
	const zone, lives = "America/New_York", 9
	dir, log := t.TempDir(), awkwardLog()
	var file bytes.Buffer
	if err := dataset.WriteLog(&file, slices.Values(log)); err != nil {
		t.Fatal(err)
	}
	write(t, dir, "log.csv", file.String())
	fraudd(t, dir, "train", "log.csv", "--plugin", "kestrel", "--out", "m", "--set", "epochs=3", "--split", "70/30/0", "--timezone", zone)
	rows, scores := records(file.Bytes()), records(fraudd(t, dir, "score", "log.csv", "-c", "m/fraudd.hcl"))[1:]
	columns := trainingColumns(t, filepath.Join(dir, "log.csv"), zone)

	due := slices.DeleteFunc(slices.Clone(log), func(e fraud.Entry) bool { return e.Label == "" })
	slices.SortStableFunc(due, func(a, b fraud.Entry) int { return a.LabelTime.Compare(b.LabelTime) })
	start := func() *daemon { return serve(t, dir, "-c", "m/fraudd.hcl", "--state-dir", "state") }
	d, life, compared := start(), 1, 0
	for i, e := range log {
		if i > life*len(log)/lives {
			d.stop(t, []syscall.Signal{syscall.SIGKILL, syscall.SIGTERM}[life%2])
			d, life = start(), life+1
		}
		for ; len(due) > 0 && !due[0].LabelTime.After(e.Time); due = due[1:] {
			d.ok(t, "/v1/labels", fmt.Sprintf(`{"id":%q,"label":%q,"time":%q}`, due[0].ID, due[0].Label, due[0].LabelTime.Format(time.RFC3339Nano)))
		}
		got := d.ok(t, "/v1/decisions", paymentIn(rows[0], rows[i+1]))
		served := d.ok(t, "/v1/decisions/"+e.ID, "").Features
		for name, value := range served {
			if column, ok := columns[name]; !ok || !sameFeature(value, column, i) {
				t.Fatalf("life %d, row %d: %s is %s, and otherwise in training", life, i, name, value)
			}
		}
		if score := cmp.Or(got.Score, new(float32(-1))); *score != float32(must(strconv.ParseFloat(scores[i][1], 32))) || got.Decision != scores[i][2] {
			t.Fatalf("row %d: got %v and %+v, but %q from the file", i, *score, got, scores[i])
		}
		compared += len(served)
	}
	if t.Logf("%d features of %d payments", compared, len(log)); compared <= len(log)*len(feature.Card()) {
		t.Error("the model has no more than the card's features")
	}
}
