package feature_test

import (
	"slices"
	"testing"
	"time"

	"github.com/fraudd/fraudd/core/feature"
	"github.com/fraudd/fraudd/core/fraud"
)

func TestSourcesGiveTheEnginesBits(t *testing.T) {
	now := monday.Add(2*day + 14*time.Hour + 30*time.Minute)
	var log fraud.Entries
	for _, ago := range []time.Duration{5 * time.Hour, 2 * time.Hour, 0} {
		log = append(log, fraud.Entry{Transaction: fraud.Transaction{Account: "a", Time: now.Add(-ago), Amount: 10, AccountOpened: now.Add(-365 * day)}})
	}
	log[2].Amount = 12
	table := replay(t, log, week)

	given := map[string]float32{"amount_ratio": 1.2, "hour": 14.5, "day_of_week": 2, "count_1h": 1, "count_24h": 3, "account_age_days": 365}
	if len(feature.Sources()) != len(given) {
		t.Fatalf("there are %d sources, want %d", len(feature.Sources()), len(given))
	}
	for _, source := range feature.Sources() {
		x, ok := given[source.Name]
		if !ok || x < source.Min || x > source.Max {
			t.Fatalf("unexpected source %s, from %v to %v", source.Name, source.Min, source.Max)
		}
		for _, made := range source.Makes {
			if got, want := made.From(x), column(table, made.Feature)[2]; !sameBits(got, want) {
				t.Errorf("%s is %v from %s, but %v from the log", made.Feature, got, source.Name, want)
			}
			if got := made.From(fraud.Missing()); !fraud.IsMissing(got) {
				t.Errorf("%s is %v when %s is missing", made.Feature, got, source.Name)
			}
		}
	}
}

func TestHour24IsMidnight(t *testing.T) {
	sources := feature.Sources()
	hour := sources[slices.IndexFunc(sources, func(s feature.Source) bool { return s.Name == "hour" })]
	for _, made := range hour.Makes {
		if late, early := made.From(hour.Max), made.From(hour.Min); !sameBits(late, early) {
			t.Errorf("%s is %v at hour %v and %v at hour %v", made.Feature, late, hour.Max, early, hour.Min)
		}
	}
}
