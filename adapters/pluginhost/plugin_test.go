package pluginhost

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/ports/porttest"
)

func TestScorerContract(t *testing.T) {
	t.Parallel()
	p, _ := logged(t, playing("puppet"))
	porttest.Run(t, porttest.ScorerChecks(p.Start))
}

func TestTrainerContract(t *testing.T) {
	t.Parallel()
	p, book := logged(t, playing("linear"))
	porttest.Run(t, porttest.TrainerChecks(p))
	if book.String() != "" {
		t.Error("starting and stopping was logged")
	}
}

func TestInspect(t *testing.T) {
	t.Parallel()
	spec := playing("puppet")
	spec.Settings = []byte(`{"input": "amount"}`)
	p, book := logged(t, spec)
	info := must(p.Inspect(t.Context()))
	got := fmt.Sprintf("%s %s %t %s", info.Name, info.Version, info.Trains, info.Settings)
	if want := `puppet 1.2.3 false {"input":"amount","patience":3}`; got != want || book.String() != "" {
		t.Errorf("got %s, want %s and no log", got, want)
	}

	p, _ = logged(t, playing("linear"))
	if !must(p.Inspect(t.Context())).Trains {
		t.Error("a trainer does not say that it trains")
	}
}

func TestBadSettingsSurfaceFromEveryCall(t *testing.T) {
	t.Parallel()
	spec := playing("linear")
	spec.Settings = []byte(`{"stepz": 1, "steps": "many"}`)
	p, _ := logged(t, spec)
	_, inspect := p.Inspect(t.Context())
	_, start := p.Start(t.Context())
	_, train := p.Train(t.Context(), fraud.Job{}, nil)
	_, load := p.Load(t.Context(), fraud.Fit{})

	want := fraud.SettingErrors{
		{Path: "steps", Message: `setting "steps" must be a whole number, not "many"`},
		{Path: "stepz", Message: `unknown setting "stepz"; did you mean "steps"?`},
	}
	for _, err := range []error{inspect, start, train, load} {
		if got, _ := errors.AsType[fraud.SettingErrors](err); !slices.Equal(got, want) {
			t.Errorf("got %v, want %v", err, want)
		}
	}
}

func TestAbilitiesMustSuitTheCall(t *testing.T) {
	t.Parallel()
	if err := startError(t, playing("linear")); !errors.Is(err, ErrNeedsModel) {
		t.Errorf("starting a trainer gave %v", err)
	}
	p, _ := logged(t, playing("puppet"))
	_, train := p.Train(t.Context(), fraud.Job{}, nil)
	_, load := p.Load(t.Context(), fraud.Fit{})
	if !errors.Is(train, errCannotTrain) || !errors.Is(load, errCannotTrain) {
		t.Errorf("a plain scorer gave %v and %v", train, load)
	}
}

func hoarderJob(n int) fraud.Job {
	job := fraud.Job{Layout: fraud.Layout{Numbers: []string{"a", "b", "c", "d"}, Classes: fraud.TwoClasses()}}
	job.Train = fraud.Examples{Rows: fraud.NewRows(n, 4, 0), Labels: make([]int32, n)}
	for i := range job.Train.Rows.Numbers {
		job.Train.Rows.Numbers[i] = float32(i) / float32(4*n)
	}
	return job
}

func TestJobsFitsAndBatchesPassTheMessageLimit(t *testing.T) {
	t.Parallel()
	p, _ := logged(t, playing("hoarder"))
	job := hoarderJob(300_000) // 4.8 MB
	rows := job.Train.Rows
	fit := must(p.Train(t.Context(), job, func(fraud.Progress) {}))
	if !slices.Equal(fit.Tensors[0].Floats, rows.Numbers) {
		t.Fatal("the numbers changed on the way")
	}

	s := must(p.Load(t.Context(), fit))
	defer s.Close()
	out := fraud.NewScores(rows.N, 2)
	if err := s.Score(t.Context(), rows, out); err != nil || out.Fraud(rows.N-1) != rows.At(rows.N-1, 3) {
		t.Errorf("got %v and %v", out.Fraud(rows.N-1), err)
	}
}

func TestTrainingMishapsAreExplained(t *testing.T) {
	t.Parallel()
	for mishap, want := range map[string]string{
		"panic": `the plugin panicked: no gradient`,
		"exit":  `the plugin exited (exit status 3), saying "out of memory"`,
	} {
		spec := playing("hoarder")
		spec.Settings = fmt.Appendf(nil, `{"mishap": %q}`, mishap)
		p, _ := logged(t, spec)
		_, err := p.Train(t.Context(), hoarderJob(2), func(fraud.Progress) {})
		wantError(t, err, want)
	}

	p, _ := logged(t, playing("hoarder"))
	job := hoarderJob(2)
	job.Train.Rows.Numbers[2] = fraud.Missing()
	_, err := p.Train(t.Context(), job, func(fraud.Progress) {})
	wantError(t, err, `tensor "hoard": element 3 is NaN`)
}

func TestCancellingEndsATrainerThatIgnoresIt(t *testing.T) {
	t.Parallel()
	spec := playing("hoarder")
	spec.Settings = []byte(`{"mishap": "hang"}`)
	p, _ := logged(t, spec)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var pid int
	_, err := p.Train(ctx, hoarderJob(2), func(p fraud.Progress) {
		pid = int(p.Figures["pid"])
		cancel()
	})
	if !errors.Is(err, context.Canceled) || !gone(pid) {
		t.Errorf("got %v, and gone is %t", err, gone(pid))
	}
}

func TestABadCallFailsAlone(t *testing.T) {
	t.Parallel()
	s, book := start(t, playing("puppet"))
	pid := pidOf(t, s)
	wantError(t, order(t.Context(), s, "panic oh no"), `the plugin panicked: oh no`)
	book.await(t, "roles_test.go")
	wantError(t, order(t.Context(), s, "skip"), "row 1: the probabilities add up to 0")

	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	if err := order(ctx, s, "await nothing"); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("past the caller's deadline, got %v", err)
	}
	if pidOf(t, s) != pid {
		t.Error("the plugin was restarted")
	}
}

func BenchmarkRoundTrip(b *testing.B) {
	s, _ := start(b, playing("wide"))
	loop := func(ctx context.Context, n int, next func() bool) {
		rows, out := fraud.NewRows(n, 14, 0), fraud.NewScores(n, 2)
		for next() {
			if err := s.Score(ctx, rows, out); err != nil {
				b.Error(err)
				return
			}
		}
	}
	for _, n := range []int{1, 256, 65536} {
		b.Run(fmt.Sprint("rows=", n), func(b *testing.B) {
			b.ReportAllocs()
			loop(context.Background(), n, b.Loop)
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*n), "ns/row")
		})
	}
	b.Run("cancellable", func(b *testing.B) {
		b.ReportAllocs()
		loop(b.Context(), 1, b.Loop)
	})
	b.Run("concurrent", func(b *testing.B) {
		b.ReportAllocs()
		b.SetParallelism(32)
		b.RunParallel(func(pb *testing.PB) { loop(context.Background(), 1, pb.Next) })
	})
}

func BenchmarkStartAndClose(b *testing.B) {
	p, _ := logged(b, playing("wide"))
	for b.Loop() {
		must(p.Start(b.Context())).Close()
	}
}
