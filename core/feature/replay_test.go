package feature_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"testing"
	"time"

	"github.com/fraudd/fraudd/adapters/config"
	"github.com/fraudd/fraudd/core/feature"
	"github.com/fraudd/fraudd/core/fraud"
)

const (
	day  = 24 * time.Hour
	week = 7 * day
)

var (
	monday = time.Date(2024, time.January, 1, 0, 0, 0, 0, time.UTC)
	nan    = math.NaN()
)

// replay gives the card's features, and the named ones of the payments' own.
func replay(t *testing.T, log fraud.Entries, delay time.Duration, own ...string) *fraud.Table {
	t.Helper()
	set := setOf(t, config.CardFeatures.For(nil), delay, slices.Concat(feature.Card(), own)...)
	frame, err := set.Replay(t.Context(), log)
	if err != nil {
		t.Fatalf("Replay: %v", err)
	}
	return set.Table(frame)
}

func setOf(t testing.TB, definitions []feature.Definition, delay time.Duration, inputs ...string) *feature.Set {
	t.Helper()
	set := feature.NewSet(feature.Library{Definitions: definitions, LabelDelay: delay})
	for _, name := range inputs {
		if err := set.Input(fraud.Field{Name: name}); err != nil {
			t.Fatal(err)
		}
	}
	return set
}

func column(table *fraud.Table, name string) []float32 {
	return table.Columns[slices.IndexFunc(table.Columns, func(c fraud.Column) bool { return c.Name == name })].Numbers
}

func names(table *fraud.Table) (names []string) {
	for _, c := range table.Columns {
		names = append(names, c.Name)
	}
	return names
}

func expect(t *testing.T, table *fraud.Table, name string, want ...float64) {
	t.Helper()
	got := column(table, name)
	if !slices.EqualFunc(got, want, func(g float32, w float64) bool {
		return fraud.IsMissing(g) && math.IsNaN(w) || math.Abs(float64(g)-w) <= 1e-7+1e-5*math.Abs(w)
	}) {
		t.Fatalf("%s\n got %v\nwant %v", name, got, want)
	}
}

func sameBits(a, b float32) bool { return math.Float32bits(a) == math.Float32bits(b) }

func at(lat, lon float64) fraud.Place { return fraud.Place{Lat: lat, Lon: lon, Known: true} }

// daily makes a log of one account that pays once a day.
func daily(txs ...fraud.Transaction) (log fraud.Entries) {
	for i, tx := range txs {
		tx.Account, tx.Time = "a", monday.AddDate(0, 0, i)
		log = append(log, fraud.Entry{Transaction: tx})
	}
	return log
}

func risk(frauds, settled float64) float64 {
	rate := (frauds + 0.1) / (settled + 20)
	return rate / (rate + 0.05)
}

func TestWorkedLog(t *testing.T) {
	pay := func(after time.Duration, amount, lon float64, country, device string, present fraud.Flag) fraud.Transaction {
		return fraud.Transaction{
			Account: "a", Time: monday.Add(after), Amount: amount, Category: "food", Place: at(0, lon),
			Country: country, HomeCountry: "GB", Device: device, CardPresent: present, AccountOpened: monday.Add(-365 * day),
		}
	}
	table := replay(t, fraud.Entries{
		{Transaction: pay(6*time.Hour, 10, 0, "GB", "phone", fraud.Yes)},
		{Transaction: pay(6*time.Hour+30*time.Minute, 30, 0, "GB", "phone", fraud.Yes)},
		{Transaction: pay(7*time.Hour, 160, 60, "FR", "other", fraud.No), Label: fraud.Fraudulent, LabelTime: monday.Add(2 * day)},
		{Transaction: pay(2*day, -50, 0, "GB", "phone", fraud.Unknown)},
		{Transaction: pay(8*day+18*time.Hour, 20, 0, "GB", "other", fraud.Yes)},
	}, week)

	want := []string{
		"amount_vs_avg", "hour_sin", "hour_cos", "day_sin", "day_cos", "location_delta", "velocity_1h", "velocity_24h",
		"merchant_risk", "international", "card_present", "device_match", "account_age_norm", "prev_fraud_score",
	}
	if !slices.Equal(names(table), want) || !slices.Equal(feature.Card(), want) || table.N != 5 || table.Labels != nil {
		t.Fatalf("got %d rows of %v with labels %v, and Card is %v", table.N, names(table), table.Labels, feature.Card())
	}
	expect(t, table, "amount_vs_avg", nan, 3, 8, 0.75, 0.3)
	expect(t, table, "hour_sin", 1, 0.991445, 0.965926, 0, -1)
	expect(t, table, "hour_cos", 0, -0.130526, -0.258819, 1, 0)
	expect(t, table, "day_sin", 0, 0, 0, 0.974928, 0.781831)
	expect(t, table, "day_cos", 1, 1, 1, -0.222521, 0.623490)
	// 60° is a chord of one Earth radius. Among n places of which one is elsewhere,
	// each of the others is 1/√(n−1) deviations from the mean.
	expect(t, table, "location_delta", nan, 0, 6371.0/20, 1/math.Sqrt(2), 1/math.Sqrt(3))
	expect(t, table, "velocity_1h", 0.1, 0.2, 0.2, 0.1, 0.1)
	expect(t, table, "velocity_24h", 1.0/30, 2.0/30, 3.0/30, 1.0/30, 1.0/30)
	expect(t, table, "merchant_risk", nan, nan, nan, risk(1, 1), risk(1, 3))
	expect(t, table, "international", 0, 0, 1, 0, 0)
	expect(t, table, "card_present", 1, 1, 0, nan, 1)
	expect(t, table, "device_match", nan, 1, 0, 1, 1)
	expect(t, table, "account_age_norm", 365.25/3650, 365.2708/3650, 365.2917/3650, 367.0/3650, 373.75/3650)
	expect(t, table, "prev_fraud_score", nan, nan, nan, 1, 1.0/3)
}

func TestEdges(t *testing.T) {
	type tx = fraud.Transaction
	const oneDegree = 111.1935 / 20 // its chord, over the least spread
	for _, c := range []struct {
		name, feature string
		log           fraud.Entries
		want          []float64
	}{
		{"zeros and refunds make no mean", "amount_vs_avg", daily(tx{}, tx{Amount: -5}, tx{Amount: 4}, tx{}, tx{Amount: 8}), []float64{nan, nan, nan, 0, 2}},
		{"a ratio saturates", "amount_vs_avg", daily(tx{Amount: 1e-3}, tx{Amount: 1e300}), []float64{nan, math.MaxFloat32}},
		{"a non-number stays out of the mean", "amount_vs_avg", daily(tx{Amount: nan}, tx{Amount: 2}, tx{Amount: 4}), []float64{nan, nan, 2}},
		{"a mean caps its values", "amount_vs_avg", daily(tx{Amount: 1e20}, tx{Amount: 2e13}), []float64{nan, 2}},
		{"the antimeridian", "location_delta", daily(tx{Place: at(0, 179.5)}, tx{Place: at(0, -179.5)}, tx{Place: at(0, 180)}), []float64{nan, oneDegree, 0.00436332}},
		{"the pole", "location_delta", daily(tx{Place: at(89.5, 0)}, tx{Place: at(89.5, 180)}), []float64{nan, oneDegree}},
		{"no place on Earth", "location_delta", daily(tx{Place: at(1, 1)}, tx{Place: at(91, 0)}, tx{Place: at(0, nan)}, tx{}, tx{Place: at(1, 1)}), []float64{nan, nan, nan, nan, 0}},
		{"home is the usual country", "international", daily(tx{Country: "GB"}, tx{}, tx{Country: "GB"}, tx{Country: "FR"}, tx{Country: "FR"}, tx{Country: "FR"}), []float64{nan, nan, 0, 1, 1, 0}},
		{"no device yet", "device_match", daily(tx{}, tx{Device: "x"}, tx{}, tx{Device: "y"}, tx{Device: "x"}), []float64{nan, nan, nan, 0, 1}},
		{"age since first seen", "account_age_norm", daily(tx{}, tx{}, tx{AccountOpened: monday.Add(week)}, tx{}), []float64{0, 1.0 / 3650, 0, 3.0 / 3650}},
		{"the merchant stands in for the category", "merchant_risk", daily(tx{Merchant: "m", Category: "c"}, tx{Category: "c"}, tx{Merchant: "m"}, tx{Merchant: "m", Category: "c"}, tx{}), []float64{nan, risk(0, 1), risk(0, 1), risk(0, 2), nan}},
		{"the time's own zone", "day_cos", fraud.Entries{{Transaction: tx{Account: "a", Time: monday.Add(-time.Hour).In(time.FixedZone("", 7200))}}}, []float64{1}},
		{"keys do not run together", "device_match", fraud.Entries{
			{Transaction: tx{Account: "ab", Device: "c", Time: monday}},
			{Transaction: tx{Account: "a", Device: "x", Time: monday}},
			{Transaction: tx{Account: "a", Device: "bc", Time: monday}},
		}, []float64{nan, nan, 0}},
		{"far dates", "velocity_1h", fraud.Entries{
			{Transaction: tx{Account: "a", Time: monday.AddDate(7000, 0, 0)}},
			{Transaction: tx{Account: "a", Time: monday.AddDate(7000, 0, 0)}},
			{Transaction: tx{Account: "a"}},
		}, []float64{0.1, 0.2, 0.1}},
		{"an empty log", "velocity_1h", nil, nil},
	} {
		t.Run(c.name, func(t *testing.T) { expect(t, replay(t, c.log, day), c.feature, c.want...) })
	}
}

func TestHugeAmountLeavesNoTrace(t *testing.T) {
	log := daily(slices.Repeat([]fraud.Transaction{{Amount: 0.1}}, 100)...)
	log[3].Amount = 1e200
	ratios := column(replay(t, log, week), "amount_vs_avg")
	if ratios[92] > 1e-11 || ratios[93] != 1 {
		t.Errorf("89 and 90 days later the ratios are %v, want about 0 and 1", ratios[92:94])
	}
}

func TestExtras(t *testing.T) {
	type extras = map[string]float32
	table := replay(t, daily(
		fraud.Transaction{Features: extras{"zeta": 1, "Velocity_1h": 0.7}},
		fraud.Transaction{Features: extras{"alpha": float32(math.Inf(1)), "velocity_1h": fraud.Missing()}},
		fraud.Transaction{Features: extras{"velocity_1h": 0.9}},
	), week, "alpha", "zeta")
	expect(t, table, "alpha", nan, math.MaxFloat32, nan)
	expect(t, table, "zeta", 1, nan, nan)
	expect(t, table, "velocity_1h", 0.7, 0.1, 0.9)
}

func TestReplayCanBeCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := setOf(t, nil, week).Replay(ctx, daily(fraud.Transaction{})); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled context gave %v", err)
	}
}
