package wire_test

import (
	"bytes"
	"context"
	"errors"
	"net"
	"reflect"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"go.uber.org/goleak"
	"google.golang.org/grpc"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/test/bufconn"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/plugins/sdk/wire"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// connect serves s, and returns a client with gRPC's usual limits, unless options change them.
func connect(t *testing.T, s *grpc.Server, options ...grpc.DialOption) *wire.Client {
	t.Helper()
	listener := bufconn.Listen(1 << 20)
	go s.Serve(listener) //nolint:errcheck // if it fails, so does the first call
	t.Cleanup(s.Stop)
	conn, err := grpc.NewClient("passthrough:///plugin", append(options,
		grpc.WithTransportCredentials(insecure.NewCredentials()),
		grpc.WithContextDialer(func(context.Context, string) (net.Conn, error) { return listener.Dial() }))...)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	return wire.NewClient(conn)
}

// fake remembers what it is sent. Unless score says otherwise, a row's first number
// is its score.
type fake struct {
	wire.Handler
	job   fraud.Job
	fit   fraud.Fit
	score func(context.Context, fraud.Rows)
}

func (f *fake) serve(t *testing.T, s *grpc.Server) *wire.Client {
	t.Helper()
	wire.Register(s, f)
	return connect(t, s)
}

func (f *fake) Load(fit *fraud.Fit) (fraud.Layout, error) {
	f.fit = *fit
	return fit.Layout, nil
}

func (f *fake) Score(ctx context.Context, rows fraud.Rows, out fraud.Scores) error {
	if f.score != nil {
		f.score(ctx, rows)
	}
	for i := range rows.Len() {
		out.SetFraud(i, rows.At(i, 0))
	}
	return nil
}

func (f *fake) Train(_ context.Context, job fraud.Job, report func(fraud.Progress)) (fraud.Fit, error) {
	f.job, f.fit.Layout = job, job.Layout
	var wg sync.WaitGroup
	for range 4 {
		wg.Go(func() { report(fraud.Progress{Step: 2, Steps: 9, Figures: map[string]float64{"loss": 0.5}}) })
	}
	wg.Wait()
	return f.fit, nil
}

func layout() fraud.Layout {
	return fraud.Layout{Numbers: []string{"x", "y"}, Texts: []string{"note"}, Classes: fraud.TwoClasses()}
}

func examples(n, textSize int) fraud.Examples {
	e := fraud.Examples{Rows: fraud.NewRows(n, 2, 1), Labels: make([]int32, n)}
	for i := range n {
		copy(e.Rows.Row(i), []float32{float32(i) / float32(n), float32(-i)})
		e.Rows.Texts[i] = strings.Repeat(string(rune('a'+i%26)), textSize)
		e.Labels[i] = int32(i % 2)
	}
	return e
}

func load(t *testing.T, c *wire.Client, fit fraud.Fit, streams int, timeout time.Duration) *wire.Scorer {
	t.Helper()
	s, err := c.Load(t.Context(), &fit, wire.Description{MaxStreams: streams}, timeout)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { s.Close() })
	return s
}

func scoresFirstNumbers(t *testing.T, s *wire.Scorer, rows fraud.Rows) {
	t.Helper()
	out := fraud.NewScores(rows.N, 2)
	if err := s.Score(t.Context(), rows, out); err != nil {
		t.Error(err)
		return
	}
	for i := range rows.N {
		if out.Fraud(i) != rows.At(i, 0) {
			t.Errorf("row %d got %v, want %v", i, out.Fraud(i), rows.At(i, 0))
			return
		}
	}
}

func TestEverythingLargePassesTheUsualLimitUnchanged(t *testing.T) {
	const large = 5 << 20
	want := fraud.Fit{Layout: layout(), Parameters: 12, Tensors: []fraud.Tensor{
		{Name: "weights", Shape: []int{2, large / 8}, Floats: slices.Repeat([]float32{1.5, -2}, large/8)},
		{Name: "blob", Shape: []int{large}, Bytes: bytes.Repeat([]byte("fraud"), large/5)},
		{Name: "scalar", Floats: []float32{3}},
		{Name: "no numbers", Shape: []int{0}, Floats: []float32{}},
		{Name: "no bytes", Shape: []int{0}, Bytes: []byte{}},
	}}
	job := fraud.Job{Layout: layout(), Train: examples(10_000, 3), Validation: examples(60, 100_000), Seed: 1 << 63, LegitWeight: 12.5}
	trainer := &fake{fit: want}
	var reports []fraud.Progress
	fit, err := trainer.serve(t, grpc.NewServer()).Train(t.Context(), job, func(p fraud.Progress) { reports = append(reports, p) })
	if err != nil {
		t.Fatal(err)
	}
	progress := fraud.Progress{Step: 2, Steps: 9, Figures: map[string]float64{"loss": 0.5}}
	if !reflect.DeepEqual(reports, slices.Repeat([]fraud.Progress{progress}, 4)) {
		t.Errorf("the reports are %v", reports)
	}

	scorer := new(fake)
	s := load(t, scorer.serve(t, grpc.NewServer()), fit, 1, time.Minute)
	for what, same := range map[string]bool{
		"job":         reflect.DeepEqual(trainer.job, job),
		"trained fit": reflect.DeepEqual(fit, want),
		"loaded fit":  reflect.DeepEqual(scorer.fit, want),
	} {
		if !same {
			t.Errorf("the %s changed on the way", what)
		}
	}
	scoresFirstNumbers(t, s, job.Train.Rows)
	scoresFirstNumbers(t, s, job.Validation.Rows)
}

func TestOurServerTakesOneRowPastTheUsualLimit(t *testing.T) {
	s := load(t, new(fake).serve(t, wire.NewGRPCServer(nil)), fraud.Fit{Layout: layout()}, 1, time.Minute)
	scoresFirstNumbers(t, s, examples(2, 5<<20).Rows)
}

func TestTextNeedNotBeUTF8(t *testing.T) {
	var seen atomic.Value
	f := &fake{score: func(_ context.Context, rows fraud.Rows) { seen.Store(rows.Text(0, 0)) }}
	job := fraud.Job{Layout: layout(), Train: examples(1, 0)}
	job.Layout.Numbers[0], job.Train.Rows.Texts[0] = "d\xe9bit", "caf\xe9"

	client := f.serve(t, grpc.NewServer())
	fit, err := client.Train(t.Context(), job, func(fraud.Progress) {})
	if err != nil {
		t.Fatal(err)
	}
	s := load(t, client, fit, 1, time.Minute)
	scoresFirstNumbers(t, s, job.Train.Rows)
	if !s.Layout().Equal(job.Layout) || seen.Load() != "caf\uFFFD" {
		t.Errorf("the layout is %q and the plugin saw %q", s.Layout(), seen.Load())
	}
}

func TestCallersShareTheStreamsThatThePluginAllows(t *testing.T) {
	var streams atomic.Int32
	count := grpc.StreamInterceptor(func(s any, stream grpc.ServerStream, info *grpc.StreamServerInfo, serve grpc.StreamHandler) error {
		if strings.HasSuffix(info.FullMethod, "/Score") {
			streams.Add(1)
		}
		return serve(s, stream)
	})
	s := load(t, new(fake).serve(t, grpc.NewServer(count)), fraud.Fit{Layout: layout()}, 3, time.Minute)
	rows := examples(200, 0).Rows
	var wg sync.WaitGroup
	for i := range rows.N {
		wg.Go(func() { scoresFirstNumbers(t, s, rows.Slice(i, i+1)) })
	}
	wg.Wait()
	if n := streams.Load(); n > 3 {
		t.Errorf("%d streams were opened", n)
	}
}

// The tests below run on a fake clock, which moves only when every goroutine waits.

func sleeper(t *testing.T, perPiece func(fraud.Rows) time.Duration) *wire.Scorer {
	t.Helper()
	f := &fake{score: func(ctx context.Context, rows fraud.Rows) {
		select {
		case <-time.After(perPiece(rows)):
		case <-ctx.Done():
		}
	}}
	return load(t, f.serve(t, grpc.NewServer()), fraud.Fit{Layout: layout()}, 1, time.Second)
}

func TestEachPieceOfALargeBatchHasTheWholeTimeout(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := sleeper(t, func(rows fraud.Rows) time.Duration { return time.Duration(rows.N) * 200 * time.Microsecond })
		scoresFirstNumbers(t, s, examples(50_000, 0).Rows) // ten seconds in all
	})
}

func TestTheTimeoutCoversTheWaitForAStream(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := sleeper(t, func(fraud.Rows) time.Duration { return 600 * time.Millisecond })
		start, errs := time.Now(), make(chan error)
		for range 5 {
			go func() { errs <- s.Score(t.Context(), examples(1, 0).Rows, fraud.NewScores(1, 2)) }()
		}
		synctest.Wait()
		probed := make(chan error)
		go func() { probed <- s.Probe(t.Context(), time.Second) }()

		if err := <-errs; err != nil {
			t.Errorf("the first call gave %v", err)
		}
		for range 4 {
			wantError(t, <-errs, "did not answer within its timeout of 1s")
		}
		if waited := time.Since(start); waited != time.Second {
			t.Errorf("the calls took %v", waited)
		}
		if err := <-probed; err != nil {
			t.Errorf("a plugin that is only busy failed its probe: %v", err)
		}
	})
}

func TestALateAnswerIsNotTakenForTheNext(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := sleeper(t, func(fraud.Rows) time.Duration { return 500 * time.Millisecond })
		ctx, cancel := context.WithTimeout(t.Context(), 100*time.Millisecond)
		defer cancel()
		rows := examples(2, 0).Rows
		if err := s.Score(ctx, rows.Slice(0, 1), fraud.NewScores(1, 2)); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v", err)
		}
		scoresFirstNumbers(t, s, rows.Slice(1, 2))
	})
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want an error with %q", err, want)
	}
}
