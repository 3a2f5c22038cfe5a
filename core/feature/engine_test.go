package feature_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"sort"
	"strings"
	"testing"
	"time"

	"github.com/fraudd/fraudd/core/feature"
	"github.com/fraudd/fraudd/core/fraud"
)

func batchOf(set *feature.Set, payments ...*payment) *feature.Batch {
	b := set.NewBatch()
	for _, p := range payments {
		b.Add(&p.Transaction, p.labels)
	}
	return b
}

func pay(e *feature.Engine, set *feature.Set, payments ...*payment) *fraud.Table {
	b := batchOf(set, payments...)
	e.Pay(b)
	return set.Table(&b.Frame)
}

func replayed(t *testing.T, set *feature.Set, log fraud.Entries) *fraud.Table {
	t.Helper()
	frame, err := set.ReplayInBatches(t.Context(), log, 1+len(log)/3)
	if err != nil {
		t.Fatal(err)
	}
	return set.Table(frame)
}

// steadyLog is in order, with equal times and gaps that add up to the edges of windows.
func steadyLog(r *rand.Rand, n int, step time.Duration) fraud.Entries {
	log, now := make(fraud.Entries, n), monday
	for i := range log {
		now = now.Add(pick(r, 0, step, step, 2*step))
		if log[i] = randomEntry(r, now); r.IntN(4) == 0 {
			log[i].Account = fmt.Sprint(r.IntN(200))
		}
	}
	return log
}

// checkReplay recounts every so many rows of a log.
func checkReplay(t *testing.T, set *feature.Set, log fraud.Entries, every int) {
	table, order, all := replayed(t, set, log), make([]int, len(log)), paymentsOf(log, set.LabelDelay)
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(i, j int) int { return log[i].Time.Compare(log[j].Time) })
	var earlier []*payment
	for k, i := range order {
		if k%every == 0 {
			agree(t, set.Defined(), set.LabelDelay, table, i, earlier, all[i])
		}
		earlier = append(earlier, all[i])
	}
}

func TestEveryAggregateAgreesWithRecount(t *testing.T) {
	eachRandomLog(t, func(t *testing.T, r *rand.Rand, log fraud.Entries, delay time.Duration) {
		checkReplay(t, randomWindows(t, r, delay, time.Minute, time.Hour, day, week, 90*day), log, 1)
	})
}

func TestLongReplay(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	log := steadyLog(r, 140_000, 10*time.Minute)
	r.Shuffle(len(log), func(i, j int) { log[i], log[j] = log[j], log[i] })
	checkReplay(t, randomWindows(t, r, day, time.Hour, 3*day), log, 4099)
}

func TestRunOfFraudsIsBounded(t *testing.T) {
	log := daily(make([]fraud.Transaction, 130)...)
	for i := range log {
		log[i].Label = fraud.Fraudulent
	}
	set := setOf(t, []feature.Definition{{Name: "run", Aggregate: "fraud_run", Window: 365 * day}}, day, "run")
	if runs := column(replayed(t, set, log), "run"); runs[99] != 99 || runs[129] != 100 {
		t.Errorf("the runs are %v", runs)
	}
}

// Ages are left out: they keep only a key's latest run, so a late payment may not find its own.
func TestLatePaymentsCorrectionsAndPeeks(t *testing.T) {
	for seed := range uint64(24) {
		r := rand.New(rand.NewPCG(seed, 2))
		set := randomWindows(t, r, pick(r, 0, time.Hour, day), 10*time.Minute, time.Hour, day)
		windows, engine := slices.DeleteFunc(slices.Clone(set.Defined()), isAge), feature.NewEngineNearWrap(set)
		// Most logs are short, for the first payments of keys, and some reach views and sweeps.
		n, every := 60, 1
		if seed%6 == 0 {
			n, every = 13_000, 150
		}
		coming := paymentsOf(steadyLog(r, n, 5*time.Minute), set.LabelDelay)
		var history []*payment
		upTo := func(at time.Time) int {
			return sort.Search(len(history), func(i int) bool { return history[i].Time.After(at) })
		}
		for len(coming) > 0 {
			batch := coming[:min(pick(r, 1, 1, 3, 30), len(coming))]
			coming = coming[len(batch):]
			for _, p := range batch {
				p.Time = p.Time.Add(-pick(r, 0, 0, 0, 5*time.Minute, time.Hour, 23*time.Hour))
				history = slices.Insert(history, upTo(p.Time), p)
			}
			table := pay(engine, set, batch...)
			for i, p := range batch {
				if r.IntN(every) == 0 {
					agree(t, windows, set.LabelDelay, table, i, history[:slices.Index(history, p)], p)
				}
			}

			p := history[max(len(history)-1-r.IntN(600), r.IntN(min(len(history), 50)))]
			old := batchOf(set, p)
			p.labels = append(p.labels, fraud.Label{Class: pick(r, fraud.Legitimate, fraud.Fraudulent), Time: p.Time.Add(pick(r, -day, 0, time.Hour, 3*time.Hour, day, 2*day))})
			engine.Relabel(old, batchOf(set, p))

			p = pick(r, batch...)
			peek := batchOf(set, p)
			if engine.Peek(peek); r.IntN(every) < 10 && history[upTo(p.Time)-1] == p {
				agree(t, windows, set.LabelDelay, set.Table(&peek.Frame), 0, history[:upTo(p.Time)-1], p)
			}
		}
	}
}

func TestServingGivesReplaysBitsAcrossRestarts(t *testing.T) {
	for seed := range uint64(4) {
		r := rand.New(rand.NewPCG(seed, 3))
		set := randomWindows(t, r, pick(r, 0, day), time.Hour, day, week)
		log := steadyLog(r, 14_000, 10*time.Minute)
		want, all, engine := replayed(t, set, log), paymentsOf(log, set.LabelDelay), feature.NewEngineNearWrap(set)
		var saved []byte
		for done, restart := 0, 9000; done < len(all); {
			batch := all[done:min(done+pick(r, 1, 1, 1, 2, 2, 7, 7, 40, 40, r.IntN(1500)), len(all))]
			for c, got := range pay(engine, set, batch...).Columns {
				if !slices.EqualFunc(got.Numbers, want.Columns[c].Numbers[done:done+len(batch)], sameBits) {
					t.Fatalf("seed %d: %+v differs in the %d rows from %d", seed, set.Defined()[c], len(batch), done)
				}
			}
			var err error
			if done += len(batch); r.IntN(10) == 0 {
				if saved, err = engine.Checkpoint().Marshal(); err != nil {
					t.Fatal(err)
				}
			}
			if done >= restart {
				engine, restart = feature.NewEngine(set), done+700
				from, err := engine.Restore(saved, all[done-1].Time)
				if err != nil {
					t.Fatal(err)
				}
				engine.Recall(batchOf(set, all[sort.Search(done, func(i int) bool { return !all[i].Time.Before(from) }):done]...))
			}
		}
	}
}

func TestAPaymentADayLateFindsItsWindowWhole(t *testing.T) {
	set := setOf(t, []feature.Definition{{Name: "n", Aggregate: "count", Window: time.Hour}}, 0, "n")
	engine := feature.NewEngine(set)
	pay(engine, set, onDevice(time.Microsecond-time.Hour))
	pay(engine, set, slices.Repeat([]*payment{onDevice(day)}, 10_000)...) // enough for a sweep
	expect(t, pay(engine, set, onDevice(0)), "n", 1)
}

var ageOnDevice = []feature.Definition{
	{Name: "age", Aggregate: "since_first", By: []string{"account", "amount"}, Of: "device", Where: "amount > 0", Window: 365 * day},
	{Name: "recent", Aggregate: "count", Window: day},
}

func onDevice(after time.Duration) *payment {
	return &payment{Transaction: fraud.Transaction{Account: "a", Device: "phone", Amount: 2.5, Time: monday.Add(after)}}
}

func TestLatePaymentsAndAges(t *testing.T) {
	set := setOf(t, ageOnDevice, 0, "age")
	engine := feature.NewEngine(set)
	for _, c := range [][2]float64{{10, nan}, {5, nan}, {7, 2}, {20, 15}} {
		expect(t, pay(engine, set, onDevice(time.Duration(c[0])*time.Second)), "age", c[1])
	}
	peek := batchOf(set, onDevice(0), onDevice(5*time.Second), onDevice(9*time.Second))
	engine.Peek(peek)
	expect(t, set.Table(&peek.Frame), "age", nan, nan, 4)

	expect(t, pay(engine, set, onDevice(5*time.Second)), "age", 0)
	peek = batchOf(set, onDevice(5*time.Second))
	engine.Peek(peek)
	expect(t, set.Table(&peek.Frame), "age", 0)
}

// The file covers one payment, onDevice(0). Stores hold such files, so it must never be made anew.
func TestSavedCheckpointStaysReadable(t *testing.T) {
	saved, err := os.ReadFile("testdata/checkpoint.gob")
	if err != nil {
		t.Fatal(err)
	}
	set := setOf(t, ageOnDevice, 0, "age", "recent")
	restore := func(set *feature.Set, saved []byte, now, want time.Time) *feature.Engine {
		t.Helper()
		engine := feature.NewEngine(set)
		if from, err := engine.Restore(saved, now); err != nil || !from.Equal(want) {
			t.Errorf("it recalls from %v, want %v: %v", from, want, err)
		}
		return engine
	}
	engine := restore(set, saved, monday.Add(week), monday.Add(-day))
	for _, runs := range engine.Checkpoint().Runs {
		if got := fmt.Sprintf("%x", runs[:8]); got != "218fcee4f0e81914" {
			t.Errorf("the keys are %s", got)
		}
	}
	expect(t, pay(engine, set, onDevice(week)), "age", week.Seconds())

	restore(set, saved, monday, monday.Add(-2*day))
	restore(set, nil, monday, time.Time{})
	other := slices.Clone(ageOnDevice)
	other[0].Window = week
	restore(setOf(t, other, 0, "age"), saved, monday, time.Time{})
	for at, want := range map[time.Duration]bool{-week: true, 0: true, time.Second: false} {
		if covers, err := feature.Covers(saved, monday.Add(at)); covers != want || err != nil {
			t.Errorf("covers %v: %t, %v", at, covers, err)
		}
	}
	if _, err := feature.NewEngine(set).Restore(saved[:len(saved)/2], monday); err == nil {
		t.Error("half a checkpoint was restored")
	}
}

func TestMemoryStaysFlatOverYears(t *testing.T) {
	set := setOf(t, []feature.Definition{
		{Name: "own", Aggregate: "sum", Of: "amount", By: []string{"account"}, Window: week},
		{Name: "hot", Aggregate: "fraud_rate", Window: 30 * day},
		{Name: "new", Aggregate: "seen", By: []string{"account"}, Window: week},
	}, day, "own", "hot", "new")
	engine := feature.NewEngine(set)
	var most [4][4]int
	for d := range 4 * 365 {
		batch := make([]*payment, 100)
		for i := range batch {
			now := monday.AddDate(0, 0, d)
			batch[i] = &payment{fraud.Transaction{Account: fmt.Sprint(d, " ", i), Time: now}, []fraud.Label{{Class: fraud.Fraudulent, Time: now}}}
		}
		if pay(engine, set, batch...); d%5 == 0 {
			for k, n := range engine.Held() {
				most[d/365][k] = max(most[d/365][k], n)
			}
		}
	}
	for k := range most[0] {
		if most[3][k] == 0 || 2*most[3][k] > 3*most[0][k] {
			t.Fatalf("by year, the most keys, rows, steps and chunks were %v", most)
		}
	}
}

func TestPeeksLeaveNoTrace(t *testing.T) {
	set := setOf(t, []feature.Definition{{Name: "own", Aggregate: "count", By: []string{"account"}, Window: week}}, day, "own")
	engine, at := feature.NewEngine(set), func(t time.Time) *payment { return &payment{Transaction: fraud.Transaction{Account: "a", Time: t}} }
	pay(engine, set, at(monday))
	held, horizon := engine.Held(), engine.Horizon()
	for range 10_000 { // which would fill chunks, and move the clock a year on
		engine.Peek(batchOf(set, at(monday.AddDate(1, 0, 0))))
	}
	engine.Peek(batchOf(set, slices.Repeat([]*payment{at(monday.AddDate(1, 0, 0))}, 10_000)...))
	if own := pay(engine, set, at(monday.Add(day))).Columns[0].Numbers[0]; own != 1 || engine.Held() != held || engine.Horizon() != horizon {
		t.Errorf("it counts %v payments, holds %v after %v, and has its horizon at %v", own, engine.Held(), held, engine.Horizon())
	}
}

func TestMistakesInDefinitions(t *testing.T) {
	type d = feature.Definition
	for want, definition := range map[string]d{
		`"f": value: it depends on itself: f → back → f`:        {Value: "back + 1"},
		`"f": value: unknown name "amont"; did you mean "amoun`: {Value: "amont"},
		`"broken": value: at character`:                         {Value: "broken"},
		`"f": it has both a value and a window`:                 {Value: "1", Window: day},
		`"f": it needs a value`:                                 {},
		`"f": aggregate: unknown aggregate "cuont"; did you`:    {Aggregate: "cuont", Window: day},
		`"f": window: say how far back`:                         {Aggregate: "count"},
		`up to 100 years`:                                       {Aggregate: "count", Window: 101 * 365 * day},
		`"f": sum needs something to be of`:                     {Aggregate: "sum", Window: day},
		`"f": of: radius is not of anything`:                    {Aggregate: "radius", Of: "amount", Window: day},
		`"f": of: device is text, and mean takes a number`:      {Aggregate: "mean", Of: "device", Window: day},
		`"f": by: "back" is a feature`:                          {Aggregate: "count", By: []string{"back"}, Window: day},
		`"f": where: it is a number, not true or false`:         {Aggregate: "count", Where: "amount", Window: day},
		`"f": where: unknown list "blocked"`:                    {Aggregate: "count", Where: "device in blocked", Window: day},
	} {
		definition.Name = "f"
		set := feature.NewSet(feature.Library{Definitions: []d{definition, {Name: "back", Value: "f"}, {Name: "broken", Value: "1 +"}}})
		if _, err := set.Feature("f"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
