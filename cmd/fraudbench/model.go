package main

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"runtime"
	"strconv"
	"time"

	"github.com/fraudd/fraudd/core/fraud"
	"github.com/fraudd/fraudd/plugins/gullnet"
	"github.com/fraudd/fraudd/plugins/kestrel"
	"github.com/fraudd/fraudd/plugins/sdk"
)

// batchSizes are those that each side is timed at. Its best counts.
var batchSizes = []int{256, 1024, 4096, 16384}

type scoreFunc func(context.Context, fraud.Rows, fraud.Scores) error

// scoring times the network in this process and in its own, against ONNX Runtime.
func (l *lab) scoring(ctx context.Context, s *subject) error {
	net := kestrel.New()
	if err := net.Load(s.model.Fit()); err != nil {
		return err
	}
	rows := s.job.Train.Rows
	expected := fraud.NewScores(rows.N, len(s.model.Classes))
	if err := net.Score(ctx, rows, expected); err != nil {
		return err
	}
	if err := share(l, "expected.f32", expected.P); err != nil {
		return err
	}
	onnx, err := l.figures(ctx, "onnx_calls.py", l.peerSeconds())
	if err != nil {
		return err
	}

	ctx = context.WithoutCancel(ctx) // as in the daemon, where only the timeout ends a call
	compare := func(where string, score scoreFunc) error {
		one, err := l.timeRows(ctx, s, score, 1)
		if err != nil {
			return err
		}
		printTimes("One row, "+where, one, "ONNX Runtime in process", onnx["one"])
		each := math.Inf(1)
		for _, n := range batchSizes {
			took, err := l.timeRows(ctx, s, score, n)
			if err != nil {
				return err
			}
			each = min(each, took)
		}
		printTimes("Each row of a batch, "+where, each, "ONNX Runtime in process", onnx["batch"])
		return nil
	}
	if err := compare("in process", net.Score); err != nil {
		return err
	}
	plugin, err := l.builtIn(kestrel.Name, nil).Load(ctx, s.model.Fit())
	if err != nil {
		return err
	}
	defer plugin.Close()
	if err := compare("through the plugin", plugin.Score); err != nil {
		return err
	}
	idle, err := l.timeFromIdle(ctx, s, plugin.Score)
	if err == nil {
		printTimes("One row, through the plugin, after a pause", idle, "ONNX Runtime in process", onnx["idle"])
	}
	return err
}

// timeFromIdle returns the median seconds of a row that finds the plugin asleep.
func (l *lab) timeFromIdle(ctx context.Context, s *subject, score scoreFunc) (float64, error) {
	const pause = 5 * time.Millisecond
	took, out := make([]float64, l.duration/pause+1), fraud.NewScores(1, len(s.model.Classes))
	for i := range took {
		time.Sleep(pause)
		start := time.Now()
		if err := score(ctx, s.job.Train.Rows.Slice(i, i+1), out); err != nil {
			return 0, err
		}
		took[i] = time.Since(start).Seconds()
	}
	return middle(took), nil
}

// timeRows returns the seconds that a row takes in calls of n rows, which cycle
// through the subject's.
func (l *lab) timeRows(ctx context.Context, s *subject, score scoreFunc, n int) (float64, error) {
	rows, out := s.job.Train.Rows, fraud.NewScores(n, len(s.model.Classes))
	call, err := l.fastest(func(call int) error {
		from := call % (rows.N / n) * n
		return score(ctx, rows.Slice(from, from+n), out)
	})
	return call / float64(n), err
}

// training times whole fits on one core against PyTorch's epochs, at the default batch
// size and at one large enough to hide most of Python's overhead.
func (l *lab) training(ctx context.Context, s *subject) error {
	for _, batch := range []int{kestrel.New().BatchSize, 2048} {
		net := kestrel.New()
		net.Epochs, net.BatchSize = timedEpochs, batch
		work := fmt.Sprintf("One epoch of %d rows, in batches of %d", s.job.Train.Rows.N, batch)
		if err := l.compareEpochs(ctx, s, work, net, "torch_training.py", strconv.Itoa(batch)); err != nil {
			return err
		}
	}
	return nil
}

// gullnetTraining is training for the default GullNet.
func (l *lab) gullnetTraining(ctx context.Context, s *subject) error {
	net := gullnet.New()
	net.Epochs = timedEpochs
	settings, err := json.Marshal(net.Settings)
	if err != nil {
		return err
	}
	work := fmt.Sprintf("One epoch of GullNet on %d rows, in batches of %d", s.job.Train.Rows.N, net.BatchSize)
	return l.compareEpochs(ctx, s, work, net, "torch_gullnet.py", string(settings))
}

const timedEpochs = 20

// compareEpochs prints the row of a network that trains for timedEpochs.
func (l *lab) compareEpochs(ctx context.Context, s *subject, work string, net sdk.Trainer, script, arg string) error {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	best, err := l.quickestRun(func() error {
		_, err := net.Train(ctx, s.job, func(fraud.Progress) {})
		return err
	})
	if err != nil {
		return err
	}
	torch, err := l.figures(ctx, script, l.peerSeconds(), arg)
	if err == nil {
		printTimes(work, best/timedEpochs, "PyTorch", torch["epoch"])
	}
	return err
}
